#!/bin/sh
# Lets GCC find the installed plugin by name: -fplugin=cmic looks in GCC's plugin folder, and
# -fplugin=cmic.so where dlopen does, which for this name excludes /usr/local/lib. Only a
# system-wide installation makes links outside its own folders.
# Usage: links.sh install|uninstall DESTDIR LIBDIR GCC_PLUGIN_DIR...
action=$1 destdir=$2 libdir=${3%/}
shift 3
plugin=$destdir$libdir/cmic.so

is_system_wide() {
  case $libdir in
  /usr/lib* | /usr/local/lib*) return 0 ;;
  *) return 1 ;;
  esac
}

# leads_here FOLDER
leads_here() {
  [ "$(realpath -m "$destdir$1/cmic.so")" = "$(realpath -m "$plugin")" ]
}

# add_link FOLDER: never replaces another installation's file.
add_link() {
  leads_here "$1" && return
  if [ -e "$destdir$1/cmic.so" ]; then
    echo "cmic: $1/cmic.so belongs to another installation and was left as it is"
    return 1
  fi
  mkdir -p "$destdir$1" && ln -sfr "$plugin" "$destdir$1/cmic.so"
}

# remove_link FOLDER
remove_link() {
  if [ -L "$destdir$1/cmic.so" ] && leads_here "$1"; then rm "$destdir$1/cmic.so"; fi
}

# in_each FUNCTION FOLDER...
in_each() {
  function=$1
  shift
  for folder; do "$function" "$folder" || return; done
}

if [ "$action" = uninstall ]; then
  in_each remove_link /usr/lib "$@"
elif is_system_wide && in_each add_link /usr/lib "$@"; then
  echo "cmic is installed: compile with -O2 -fplugin=cmic.so (or -fplugin=cmic)"
else
  echo "cmic is installed: compile with -O2 -fplugin=$libdir/cmic.so"
  echo "For the short form, -fplugin=cmic.so, add $libdir to LD_LIBRARY_PATH."
fi
