# Completion for cukiln in bash.
_cukiln() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --target) choices="x86_64-linux-gnu x86_64-windows-gnu x86_64-windows-msvc" ;;
    --engine) choices="nvidia clang" ;;
    --runtime) choices="MT MD MTd MDd" ;;
    *)
      # The words typed so far, and then a dash if this one is an option.
      case "${COMP_WORDS[*]:1:$((COMP_CWORD - 1))} :${word:0:1}" in
@CASES@      esac
      ;;
  esac
  # shellcheck disable=SC2207 # No choice has a space.
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _cukiln cukiln
