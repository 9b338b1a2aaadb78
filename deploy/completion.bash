# Bash completion for lehmer. It reads the program's own help, so it knows every flag and engine.
_lehmer() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 help choices
  help=$("$program" --help 2>/dev/null)
  # A flag's line has the names of its values, and then its description.
  local with_value=" -?$previous ([A-Z][A-Z0-9,]+|[A-Z]) +([^ ]*)"

  COMPREPLY=()
  if [[ $previous =~ ^-[-a-z0-9]+$ && $help =~ $with_value ]]; then
    case ${BASH_REMATCH[1]} in
      FILE) choices=(-f) ;;
      FOLDER) choices=(-d) ;;
      NAME) choices=(-W "${BASH_REMATCH[2]//|/ }") ;;
      *) return ;;
    esac
  elif [[ $word == -* ]]; then
    choices=(-W "$(grep -oE '(^ +|, *|Also )--?[a-z][-a-z0-9]*' <<< "$help" | grep -oE -- '-.*')")
  else
    choices=(-f)  # a work file
  fi
  mapfile -t COMPREPLY < <(compgen "${choices[@]}" -- "$word")
}
complete -o filenames -F _lehmer lehmer CUDALucas
