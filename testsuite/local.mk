# Every unit/NAME.c is a cmocka program and needs its two lines here. Scenarios need no listing.
UNIT_LIBS = $(CORE_LIBS) $(CMOCKA_LIBS)

check_PROGRAMS += testsuite/unit/arena
testsuite_unit_arena_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/params
testsuite_unit_params_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/recipe
testsuite_unit_recipe_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/settings
testsuite_unit_settings_LDADD = $(UNIT_LIBS)

NEST_FOLDER = -DNESTS='"$(abs_srcdir)/testsuite/nests"'
NEST_CPPFLAGS = $(AM_CPPFLAGS) $(NEST_FOLDER)
check_PROGRAMS += testsuite/unit/affine
testsuite_unit_affine_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/depend
testsuite_unit_depend_CPPFLAGS = $(NEST_CPPFLAGS)
testsuite_unit_depend_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/nest-text
testsuite_unit_nest_text_CPPFLAGS = $(NEST_CPPFLAGS)
testsuite_unit_nest_text_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/op
testsuite_unit_op_CPPFLAGS = $(NEST_CPPFLAGS)
testsuite_unit_op_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/plan
testsuite_unit_plan_CPPFLAGS = $(NEST_CPPFLAGS)
testsuite_unit_plan_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/solver
testsuite_unit_solver_CPPFLAGS = $(NEST_CPPFLAGS)
testsuite_unit_solver_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/table
testsuite_unit_table_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/transform
testsuite_unit_transform_CPPFLAGS = $(NEST_CPPFLAGS)
testsuite_unit_transform_LDADD = $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/options
testsuite_unit_options_CPPFLAGS = $(TUNER_CPPFLAGS)
testsuite_unit_options_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS += testsuite/unit/search
testsuite_unit_search_CPPFLAGS = $(TUNER_CPPFLAGS)
testsuite_unit_search_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS += testsuite/unit/statistics
testsuite_unit_statistics_CPPFLAGS = $(TUNER_CPPFLAGS)
testsuite_unit_statistics_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS += testsuite/unit/store
testsuite_unit_store_CPPFLAGS = $(TUNER_CPPFLAGS)
testsuite_unit_store_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS += testsuite/unit/transcript
testsuite_unit_transcript_CPPFLAGS = $(TUNER_CPPFLAGS)
testsuite_unit_transcript_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS += testsuite/unit/potram
testsuite_unit_potram_CPPFLAGS = $(TUNER_CPPFLAGS)
testsuite_unit_potram_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
EXTRA_DIST += testsuite/tuner.sh testsuite/machine.cfg

include testsuite/generator/local.mk
include testsuite/nests/local.mk
include testsuite/pragmas/local.mk
include testsuite/targets.mk
