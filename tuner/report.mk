tuner_libtuner_a_SOURCES += \
  tuner/report.c tuner/report.h \
  tuner/report-after.c tuner/report-after.h \
  tuner/report-charts.c \
  tuner/report-html.c \
  tuner/report-nest.c \
  tuner/report-page.h \
  tuner/report-roofline.c

check_PROGRAMS += testsuite/unit/report
testsuite_unit_report_CPPFLAGS = $(TUNER_CPPFLAGS)
testsuite_unit_report_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
