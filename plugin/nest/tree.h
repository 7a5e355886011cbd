/* Building, walking and editing a nest's tree of loops. */
#ifndef CMIC_NEST_TREE_H
#define CMIC_NEST_TREE_H

#include "nest/solver.h"

node *tree_new_root(nest *n);
node *tree_new_statement(nest *n, const statement *s);
node *tree_new_loop(nest *n, const char *name, int counter, int line);

/* A copy with no parent, which shares the statements. */
node *tree_clone(nest *n, const node *t);

void tree_insert(nest *n, node *parent, int position, node *child);
void tree_append(nest *n, node *parent, node *child);
void tree_detach(node *child);

/* Puts `outer` in the place of `inner`, and `inner` inside it. */
void tree_wrap(nest *n, node *inner, node *outer);

/* Moves the children of `from` to the end of `to`. */
void tree_move_body(nest *n, node *from, node *to);

bool tree_is_loop(const node *t);
bool tree_is_innermost(const node *loop);

/* Whether `t` is `ancestor` or lies inside it. */
bool tree_contains(const node *ancestor, const node *t);
int tree_position(const node *t);
node *tree_root(const node *t);
node *tree_common_ancestor(const node *a, const node *b);

/* Whether `a` comes first in the text, for nodes of which neither holds the other. */
bool tree_precedes(const node *a, const node *b);

/* The loops on the longest path down from `t`, itself included. */
int tree_height(const node *t);

/* The loop that is the whole body of `loop`, or NULL. */
node *tree_only_loop(const node *loop);

/* In the order of the text, `t` included. */
node_list tree_statements(nest *n, const node *t);
int tree_operations(const node_list *leaves);
int tree_size(nest *n, const node *t); /* the operations under it */
node_list tree_loops(nest *n, const node *t);

/* The loops around `t` and `t` if it is one, outermost first; and their counters. */
node_list tree_path(nest *n, const node *t);
variable_list tree_counters(nest *n, const node *t);

/* `loop`, and the loops perfectly nested in it. */
node_list tree_band(nest *n, node *loop);

/* In any letter case; NULL if there is none. */
node *tree_find_loop(const node *t, const char *name);

/* A new, empty loop over the same counter, named after `loop`: i.2, i.3 and so on. */
node *tree_offshoot(nest *n, node *loop);

/* A copy of `t` whose loops are offshoots of its own. */
node *tree_duplicate(nest *n, node *t);

/* The lower (+1) or upper (-1) bounds that all statements under `loop` give its counter, wherever
   `context` holds. */
domain tree_shared_bounds(nest *n, const node *loop, long side, const domain *context);

/* A condition on fewer counters that implies `condition`: each counter around `leaf` and inside
   `last`, which may be NULL, takes its worst bound. Broken if one has no simple bound. */
affine tree_for_all(nest *n, affine condition, const node *leaf, const node *last);

/* The iterations that a loop runs at once. */
int tree_width(const node *loop);

/* The loop at or above `t` that runs in vector lanes, or NULL. */
node *tree_lane_loop(const node *t);

/* Rewrites every statement under `t`. */
void tree_substitute(nest *n, node *t, int variable, affine value);
void tree_restrict(nest *n, node *t, const domain *conditions);

/* Joins neighbouring statements with the same domain, and drops loops that hold nothing. */
void tree_tidy(nest *n, node *t);

#endif
