/* A pragma that is not followed earns a warning; other requests only a remark. */
#include "gcc/pragma.h"

namespace {

/* Copies of a nest, and its versions, would say the same again. */
void warn_once(location_t place, const identity &name, const std::string &text) {
  static std::set<std::string> given;
  if (LOCATION_LOCUS(place) == UNKNOWN_LOCATION)
    place = DECL_SOURCE_LOCATION(current_function_decl);
  if (given.insert(name.name + text).second)
    warning_at(place, 0, "cmic: %s: %s", name.name, text.c_str());
}

} // namespace

void pragma_report(location_t place, const identity &name, const request &asked,
                   const decision &outcome) {
  EACH (problem, outcome.notices)
    if (problem->line)
      warn_once(place, name,
                "the pragma at line " + std::to_string(problem->line) +
                    " is refused: " + problem->text);
    else if (!outcome.rejected && dump_enabled_p())
      dump_printf_loc(MSG_MISSED_OPTIMIZATION | MSG_PRIORITY_USER_FACING,
                      dump_user_location_t::from_location_t(place),
                      "cmic: %s: ignored a part of what %s asks: %s\n", name.name,
                      asked.from_pragma ? "an argument or the file" : asked.origin, problem->text);
  if (asked.from_pragma && !asked.recipe.off && outcome.reason && !outcome.rejected)
    warn_once(place, name, std::string("its pragmas are not followed: ") + outcome.reason);
}
