# shellcheck shell=bash
# Bash completion for cmic-tuner. Its actions and options are read from --help.

_cmic_tuner() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} help choices
  # Bash makes three words of --option=value.
  if [[ $word == = ]]; then
    word=
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  help=$(LC_ALL=C "$1" --help 2>/dev/null)
  case $(awk -F '[ =]+' -v option="$before" '$2 == option && /^ *[^ ]*=/ { print $3 }' <<<"$help") in
  '')
    if [[ $word == -* ]]; then
      choices=(-W "$(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")")
    else
      choices=(-W "$(sed -nE '1,/^$/ s/.*\[([a-z |]+)\].*/\1/p' <<<"$help" | tr -d '|')")
    fi
    ;;
  COMMAND) choices=(-c) ;;
  FILE | PATH) choices=(-f) ;;
  FOLDER | DIR) choices=(-d) ;;
  *) choices=(-W '') ;;
  esac
  mapfile -t COMPREPLY < <(compgen "${choices[@]}" -- "$word" | sort -u || true)
}

complete -o filenames -F _cmic_tuner cmic-tuner
