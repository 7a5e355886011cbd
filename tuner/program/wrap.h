/* What the tuner and its compiler wrapper agree on. Files hold lists of strings (files.h). */
#ifndef CMIC_TUNER_WRAP_H
#define CMIC_TUNER_WRAP_H

#define WRAP_PROGRAM "wrap"

/* Names a folder with the file WRAP_ARGUMENTS, which are added to every compilation. */
#define WRAP_FOLDER_VARIABLE "CMIC_WRAP_FOLDER"
#define WRAP_ARGUMENTS "arguments"

/* This one among them gets the compilation's own folder appended. */
#define WRAP_DESCRIBE "-fplugin-arg-cmic-describe="

/* Each compilation makes a folder there, with this suffix, for the descriptions of its nests and
   the file WRAP_FACTS: the paths of its product and of GCC's driver, then the flags that shape its
   code. */
#define WRAP_UNIT_SUFFIX ".unit"
#define WRAP_FACTS "facts"

/* Names the file that lists every object and program before it is written. */
#define WRAP_JOURNAL_VARIABLE "CMIC_WRAP_JOURNAL"

#endif
