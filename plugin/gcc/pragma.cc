/* Reading pragmas. In C and C++ the preprocessor hands them over, and the parser never sees them:
   so they can stand wherever GCC's own may, and cannot become the body of a statement. Fortran's
   are comments, which are read from the source file. */
#include "gcc/pragma.h"
#include "gcc/pragma-source.h"

extern "C" {
#include "recipe/file.h"
}

/* These exist only in cc1, cc1plus and f951, or only in the first two. */
#define WEAK __attribute__((weak))
extern cpp_reader *parse_in WEAK;
extern const char *pch_file WEAK;
// NOLINTBEGIN(*-redundant-declaration)
cpp_callbacks *cpp_get_callbacks(cpp_reader *) WEAK;
unsigned char *cpp_output_line_to_string(cpp_reader *, const unsigned char *) WEAK;
void cpp_register_pragma(cpp_reader *, const char *, const char *, void (*)(cpp_reader *),
                         bool) WEAK;
// NOLINTEND(*-redundant-declaration)

namespace {

/* By the name of their Fortran file. Those of C and C++ have none. */
std::map<std::string, pragma_unit> units;
std::vector<location_t> c_locations;

pragma_unit new_unit() {
  pragma_unit unit = {};
  unit.arena = arena_new();
  unit.definitions = cmic_settings->file.definitions;
  return unit;
}

/* C and C++. */

decltype(cpp_callbacks::line_change) front_end_line_change;
location_t line_start;
bool in_operator; /* the pragma that is being read comes from _Pragma */

bool is_loop_keyword(const cpp_token *token) {
  const char *name = token->type == CPP_NAME
                         ? reinterpret_cast<const char *>(NODE_NAME(token->val.node.node))
                         : "";
  return strcmp(name, "for") == 0 || strcmp(name, "while") == 0;
}

/* The preprocessor calls this with the first token of each line, and of each pragma. */
void see_line(cpp_reader *reader, const cpp_token *token, int in_macro_arguments) {
  const int column_after_directive = sizeof "#pragma";
  if (!(token->flags & BOL)) {
    in_operator =
        token->type == CPP_NAME && LOCATION_COLUMN(token->src_loc) < column_after_directive;
  } else if (!in_macro_arguments && token->type != CPP_EOF &&
             get_pure_location(token->src_loc) > line_start) {
    line_start = get_pure_location(token->src_loc);
    if (!units.empty() && is_loop_keyword(token))
      pragma_see_loop(&units[""], static_cast<long>(line_start));
    if (!units.empty() && token->type == CPP_CLOSE_BRACE)
      pragma_see_block_end(&units[""], static_cast<long>(line_start));
  }
  if (front_end_line_change)
    front_end_line_change(reader, token, in_macro_arguments);
}

/* The loops that a macro makes stand where its name does, and so must its pragmas. */
location_t current_location() {
  if (in_operator && LINEMAPS_MACRO_USED(line_table)) {
    auto macro = static_cast<location_t>(pragma_place(LINEMAPS_MACRO_LOWEST_LOCATION(line_table)));
    if (macro >= line_start)
      return macro;
  }
  return line_table->highest_location;
}

void read_pragma(cpp_reader *reader) {
  location_t location = current_location();
  char *text = reinterpret_cast<char *>(cpp_output_line_to_string(reader, nullptr));
  if (units.empty())
    units[""] = new_unit();
  pragma_add(&units[""], text, LOCATION_LINE(location), static_cast<long>(location));
  c_locations.push_back(location);
  free(text);
  pragma &added = units[""].pragmas.at[units[""].pragmas.count - 1];
  if (added.error)
    error_at(location, "cmic: %s", added.error);
  else if (pch_file)
    warning_at(location, 0, "cmic: a precompiled header does not keep this pragma");
  added.error = nullptr;
}

/* Under -E the pragmas must be left in the text. */
void register_pragmas(void *, void *) {
  if (flag_preprocess_only)
    return;
  for (const char *name : {"cmic", "xlang"})
    cpp_register_pragma(parse_in, nullptr, name, read_pragma, false);
  front_end_line_change = cpp_get_callbacks(parse_in)->line_change;
  cpp_get_callbacks(parse_in)->line_change = see_line;
}

/* Fortran. */

/* The driver passes the option for the suffixes that imply it. */
bool is_fixed_form() {
  bool fixed = false;
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    size_t option = save_decoded_options[i].opt_index;
    fixed = option == OPT_ffixed_form || (fixed && option != OPT_ffree_form);
  }
  return fixed;
}

pragma_unit scan_file(const char *path) {
  pragma_unit unit = new_unit();
  arena *a = arena_new();
  char *text;
  size_t length;
  if (!file_read(a, path, INT_MAX - 1, &text, &length))
    pragma_scan_fortran(&unit, text, is_fixed_form());
  arena_free(a);
  return unit;
}

location_t fortran_location(const std::string &path, int line) {
  linemap_add(line_table, LC_ENTER, false, ggc_strdup(path.c_str()), line);
  location_t location = linemap_line_start(line_table, line, 1);
  linemap_add(line_table, LC_LEAVE, false, nullptr, 0);
  return location;
}

/* All functions have been lowered by now. */
void report_problems(void *, void *) {
  for (auto &[path, unit] : units) {
    pragma_finish(&unit);
    for (int i = 0; i < unit.pragmas.count; i++) {
      const pragma &p = unit.pragmas.at[i];
      if (!p.error && !p.warning)
        continue;
      location_t location = path.empty() ? c_locations[i] : fortran_location(path, p.line);
      if (p.error)
        error_at(location, "cmic: %s", p.error);
      else
        warning_at(location, 0, "cmic: %s", p.warning);
    }
  }
}

} // namespace

pragma_unit *pragma_unit_at(location_t location) {
  const char *path = lang_GNU_Fortran() ? LOCATION_FILE(location) : "";
  if (!path || (!*path && units.empty()))
    return nullptr;
  if (!units.count(path))
    units[path] = scan_file(path);
  return units[path].pragmas.count ? &units[path] : nullptr;
}

long pragma_place(location_t location) {
  if (lang_GNU_Fortran())
    return LOCATION_LINE(location);
  return static_cast<long>(get_pure_location(
      linemap_resolve_location(line_table, location, LRK_MACRO_EXPANSION_POINT, nullptr)));
}

void pragma_register(const char *plugin_name) {
  register_callback(plugin_name, PLUGIN_PRAGMAS, register_pragmas, nullptr);
  register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, report_problems, nullptr);
}
