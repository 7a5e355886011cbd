#include "tuner/options.h"

#include "runtime/events.h"

enum {
  LONGEST_BUDGET_HOURS = 1000,
  MOST_JOBS = 256,
  USUAL_RUNS = 14,
  FEWEST_RUNS = 6,
  MOST_RUNS = 63
};

static const double usual_capture = 2. * (1 << 30), largest_capture = 1024. * (1 << 30);

static const char summary[] =
    "Makes the loops of a program faster, through the build that it already has.\n\n"
    "  tune      search each hot loop nest for its best recipe and write cmic.cfg (the default)\n"
    "  profile   show the time of each loop nest, its causes, and what cmic does about them\n"
    "  codelets  write the kernel of each hot nest as a C program, with the data of a real call\n"
    "  report    write cmic-report.html again, from the last tuning in this folder\n"
    "  calibrate measure this machine again, and print the result";

static const char *const actions[] = {
    [ACTION_TUNE] = "tune",     [ACTION_PROFILE] = "profile",     [ACTION_CODELETS] = "codelets",
    [ACTION_REPORT] = "report", [ACTION_CALIBRATE] = "calibrate", NULL};

static const char example[] =
    "Example:\n  cmic-tuner --build make --run './app input' --budget 5m\n";

typedef struct {
  const char *name;
  double size;
} unit;

/* Negative if it is not a number with one of the units, which end in one without a name. */
static double parse_quantity(const char *text, const unit *units) {
  char *name;
  double number = g_ascii_strtod(text, &name);
  for (; name != text && units->name; units++)
    if (g_ascii_strcasecmp(name + strspn(name, " "), units->name) == 0)
      return number * units->size;
  return -1;
}

static bool parse_size(const char *text, double *bytes, GError **error) {
  enum { K = 1 << 10, M = 1 << 20, G = 1 << 30 };
  static const unit units[] = {{"", 1},    {"K", K}, {"KB", K}, {"KiB", K}, {"M", M}, {"MB", M},
                               {"MiB", M}, {"G", G}, {"GB", G}, {"GiB", G}, {0}};
  *bytes = text ? parse_quantity(text, units) : usual_capture;
  return (*bytes >= 0 && *bytes <= largest_capture) ||
         error_set(error, ERROR_FATAL,
                   "--capture takes a size up to 1024G, such as 500M, 8G or 0, not '%s'", text);
}

static bool parse_count(const char *option, const char *text, int least, int most, int *count,
                        GError **error) {
  double number = text ? parse_quantity(text, (unit[]){{"", 1}, {0}}) : *count;
  if (text && !(number >= least && number <= most && number == (int)number))
    return error_set(error, ERROR_FATAL, "%s takes a whole number from %d to %d, not '%s'", option,
                     least, most, text);
  *count = (int)number;
  return true;
}

static bool parse_search(const char *text, search_method *method, GError **error) {
  for (*method = SEARCH_DEFAULT; search_method_names[*method]; ++*method)
    if (!text || g_ascii_strcasecmp(text, search_method_names[*method]) == 0)
      return true;
  return error_set(error, ERROR_FATAL,
                   "--search takes default, published, seeded or random, not '%s'", text);
}

bool options_parse_duration(const char *text, double *seconds, GError **error) {
  static const unit units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {0}};
  *seconds = parse_quantity(text, units);
  if (*seconds > 0 && *seconds <= LONGEST_BUDGET_HOURS * 3600.0)
    return true;
  return error_set(error, ERROR_FATAL,
                   "--budget takes a positive time up to %dh, such as 90, 10m or 2h, not '%s'",
                   LONGEST_BUDGET_HOURS, text);
}

static bool read_action(options *o, char **words, GError **error) {
  if (words[0] && words[1])
    return error_set(error, ERROR_FATAL,
                     "unexpected argument '%s': quote a command that has spaces, as in "
                     "--run './app input'",
                     words[g_strv_contains(actions, words[0])]);
  for (o->action = ACTION_TUNE; actions[o->action]; o->action++)
    if (!words[0] || strcmp(words[0], actions[o->action]) == 0)
      return true;
  return error_set(
      error, ERROR_FATAL,
      "'%s' is neither 'tune', 'profile', 'codelets', 'report' nor 'calibrate'; if it belongs to a "
      "command, quote that, as in --run './app input'",
      words[0]);
}

static bool check_text(const char *option, const char *text, GError **error) {
  return !text || text[strspn(text, " \t")] || error_set(error, ERROR_FATAL, "%s is empty", option);
}

/* Takes the value of an option that must not be repeated. */
static bool take_one(const char *option, char **values, char **value, GError **error) {
  if (values && values[1])
    return error_set(error, ERROR_FATAL, "%s is given twice; only --run may be repeated", option);
  *value = values ? g_strdup(values[0]) : NULL;
  return check_text(option, *value, error);
}

static bool check_combination(const options *o, GError **error) {
  if (o->action == ACTION_CALIBRATE || o->action == ACTION_REPORT)
    return !(o->build || o->runs || o->ledgers || o->machine || o->events || o->json) ||
           error_set(error, ERROR_FATAL, "'%s' takes only --output", actions[o->action]);
  if (o->events && (o->action != ACTION_PROFILE || o->ledgers))
    return error_set(
        error, ERROR_FATAL,
        "--events goes with 'profile' and --run; for runs of your own, set " EVENTS_VARIABLE);
  if (o->ledgers)
    return (o->action == ACTION_PROFILE && !o->build && !o->runs) ||
           error_set(error, ERROR_FATAL,
                     "--read goes with 'profile', in place of --build and --run");
  if (o->action == ACTION_CODELETS && (o->json || !o->capture_bytes))
    return error_set(error, ERROR_FATAL, "'codelets' takes neither --json nor --capture 0");
  if (!o->build)
    return error_set(error, ERROR_FATAL, "--build is missing: the command that builds the program");
  if (!o->runs)
    return error_set(error, ERROR_FATAL, "--run is missing: the command that runs the program");
  for (char **run = o->runs; *run; run++)
    if (!check_text("--run", *run, error))
      return false;
  return true;
}

bool options_parse(options *o, char **argv, GError **error) {
  g_auto(GStrv) build = NULL, clean = NULL, check = NULL, words = g_strdupv(argv);
  g_autofree char *budget = NULL, *thresholds = NULL, *search = NULL, *capture = NULL;
  g_autofree char *jobs = NULL, *points = NULL, *most_runs = NULL;
  gboolean version = FALSE;
  /* "File names" are taken byte for byte, whatever the locale. */
  const GOptionArg one = G_OPTION_ARG_FILENAME, many = G_OPTION_ARG_FILENAME_ARRAY;
  const GOptionEntry entries[] = {
      {"build", 0, 0, many, &build, "Builds the program with GCC", "COMMAND"},
      {"run", 0, 0, many, &o->runs, "Runs it; repeat this for several inputs", "COMMAND"},
      {"clean", 0, 0, many, &clean, "Makes the next build compile everything", "COMMAND"},
      {"check", 0, 0, many, &check, "Tests a build after its runs; failing drops it", "COMMAND"},
      {"budget", 0, 0, one, &budget, "Time to take, as 90, 10m or 2h (default: from 60 s)", "TIME"},
      {"output", 0, 0, one, &o->output, "The parameter file, profile, codelets or report", "PATH"},
      {"search", 0, 0, one, &search, "default, published, seeded or random", "METHOD"},
      {"points", 0, 0, one, &points, "The most recipes, or sizes of a codelet, to time", "N"},
      {"capture", 0, 0, one, &capture, "Disk and memory for captured calls (2G); 0 for none",
       "SIZE"},
      {"most-runs", 0, 0, one, &most_runs, "Runs of the program when it has codelets (14)", "N"},
      {"jobs", 0, 0, one, &jobs, "Time codelets in so many jobs at once", "N"},
      {"launcher", 0, 0, one, &o->launcher, "Starts each such job, as 'srun -n1' does", "COMMAND"},
      {"read", 0, 0, one, &o->ledgers, "Profile from runs with CMIC_PROFILE=FOLDER", "FOLDER"},
      {"events", 0, 0, one, &o->events, "More PAPI events for the profile to count", "NAME,..."},
      {"machine", 0, 0, one, &o->machine, "Use this calibration, not the machine's own", "FILE"},
      {"thresholds", 0, 0, one, &thresholds, "POTraM's, in percent, as tile=20,unroll=80", "LIST"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &o->json, "Print the result as JSON", NULL},
      {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
      G_OPTION_ENTRY_NULL};
  g_autoptr(GOptionContext) context =
      g_option_context_new("[tune | profile | codelets | report | calibrate]");
  o->jobs = 1;
  o->most_runs = USUAL_RUNS;
  o->thresholds = potram_usual_thresholds;
  g_option_context_set_summary(context, summary);
  g_option_context_set_description(context, example);
  g_option_context_add_main_entries(context, entries, NULL);
  if (!g_option_context_parse_strv(context, &words, error))
    return false;
  if (version) {
    o->action = ACTION_VERSION;
    return true;
  }
  return read_action(o, words + 1, error) && take_one("--build", build, &o->build, error) &&
         take_one("--clean", clean, &o->clean, error) &&
         take_one("--check", check, &o->check, error) && check_text("--output", o->output, error) &&
         (!budget || options_parse_duration(budget, &o->budget, error)) &&
         (!thresholds || potram_parse_thresholds(thresholds, &o->thresholds, error)) &&
         parse_search(search, &o->search, error) && parse_size(capture, &o->capture_bytes, error) &&
         parse_count("--jobs", jobs, 1, MOST_JOBS, &o->jobs, error) &&
         parse_count("--points", points, 1, 1000000000, &o->points, error) &&
         parse_count("--most-runs", most_runs, FEWEST_RUNS, MOST_RUNS, &o->most_runs, error) &&
         check_text("--launcher", o->launcher, error) && check_text("--events", o->events, error) &&
         check_combination(o, error);
}

const char *options_parameter_file(const options *o) {
  return o->action == ACTION_TUNE && o->output ? o->output : "cmic.cfg";
}

void options_clear(options *o) {
  g_free(o->build);
  g_free(o->clean);
  g_free(o->check);
  g_strfreev(o->runs);
  g_free(o->output);
  g_free(o->ledgers);
  g_free(o->machine);
  g_free(o->events);
  g_free(o->launcher);
}
