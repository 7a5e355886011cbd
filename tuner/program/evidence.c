#include "tuner/program/evidence.h"

#include <stdlib.h>

static void add_text(arena *a, texts *list, const char *text) {
  EACH (known, *list)
    if (strcmp(*known, text) == 0)
      return;
  PUSH(a, *list, arena_printf(a, "%s", text));
}

/* NULL for a record that its writer did not live to fill. */
static nest_copy *find_copy(evidence *e, const record *site) {
  const char *about = record_payload(site);
  char *kind;
  if (!memchr(about, 0, record_room(site)))
    return NULL;
  int line = (int)strtol(about, &kind, 10);
  if (!kind[0] || kind[1] != '\n')
    return NULL;
  nest_copies *copies = g_hash_table_lookup(e->copies, site->name);
  if (!copies)
    g_hash_table_insert(e->copies, arena_printf(e->arena, "%s", site->name),
                        copies = NEW(e->arena, nest_copies));
  EACH (copy, *copies)
    if (strcmp(copy->about, about) == 0)
      return copy;
  const char *kept = arena_printf(e->arena, "%s", about);
  PUSH(e->arena, *copies, (nest_copy){kept, kept + (kind + 2 - about), line, .kind = *kind});
  return &copies->at[copies->count - 1];
}

static call_group *find_group(arena *a, nest_copy *copy, const stratum *s) {
  EACH (group, copy->groups)
    if (group->rank == (int)s->rank && group->width == (int)s->width)
      return group;
  PUSH(a, copy->groups, (call_group){.rank = (int)s->rank, .width = (int)s->width});
  return &copy->groups.at[copy->groups.count - 1];
}

static void add_stratum(evidence *e, const ledger *l, const record *r) {
  const record *site = ledger_follow(l, r->link, RECORD_SITE);
  nest_copy *copy = site ? find_copy(e, site) : NULL;
  const stratum *s = record_payload(r);
  if (!copy || record_room(r) < sizeof *s || !s->seen || !r->calls ||
      record_room(r) < sizeof *s + sizeof(int64_t) * STRATUM_EXAMPLES * s->width)
    return;
  call_group *group = find_group(e->arena, copy, s);
  group->calls += (double)r->calls;
  group->seconds += 1e-9 * (double)MAX(r->nanoseconds, 1);
  size_t count = MIN(s->seen, STRATUM_EXAMPLES);
  for (size_t i = 0; i < count; i++)
    PUSH(e->arena, group->examples,
         (example){(double)r->calls / (double)count,
                   arena_copy(e->arena, s->values + i * s->width, sizeof(long) * s->width),
                   s->ordinals[i]});
}

void evidence_add(evidence *e, const ledger *l) {
  if (!e->arena)
    *e = (evidence){.arena = arena_new(), .copies = g_hash_table_new(g_str_hash, g_str_equal)};
  for (const record *r = ledger_next(l, NULL); r; r = ledger_next(l, r))
    if (r->kind == RECORD_SITE)
      find_copy(e, r);
    else if (r->kind == RECORD_STRATUM)
      add_stratum(e, l, r);
    else if (r->kind == RECORD_NOTE || r->kind == RECORD_WAITING)
      add_text(e->arena, r->kind == RECORD_NOTE ? &e->notes : &e->waiting, r->name);
}

nest_copies evidence_copies(const evidence *e, const char *nest) {
  const nest_copies *copies = e->copies ? g_hash_table_lookup(e->copies, nest) : NULL;
  return copies ? *copies : (nest_copies){0};
}

void evidence_clear(evidence *e) {
  g_clear_pointer(&e->copies, g_hash_table_unref);
  g_clear_pointer(&e->arena, arena_free);
  *e = (evidence){0};
}
