"""`sleuth completion`."""

import click

from sleuth.cli import console

# Each script sends the line up to the cursor, and gets a kind and then the words. Click's own scripts take
# `--repo=src` apart in bash, and cannot complete the command that follows `--`.
_SCRIPTS = {
    "bash": r"""
_sleuth() {
    local kind word
    COMPREPLY=()
    {
        read -r kind
        while IFS=$'\t' read -r word _; do COMPREPLY+=("$word"); done
    } <<< "$("${1/#\~/$HOME}" completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null)"
    case $kind in
        files) compopt -o default ;;
        folders) compopt -o dirnames ;;
        programs)
            compopt -o default
            [[ $2 == */* ]] || while read -r word; do COMPREPLY+=("$word"); done <<< "$(compgen -c -- "$2")"
            [[ ${COMPREPLY[0]-} ]] || COMPREPLY=() ;;
    esac 2>/dev/null
    return 0
}
complete -F _sleuth sleuth
""",
    "zsh": r"""
#compdef sleuth
_sleuth() {
    local -a reply described
    reply=("${(@f)$(${(Q)~words[1]} completion zsh --line="${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")
    compset -P 1 '--[^=]##='
    case $reply[1] in
        files) _files ;;
        folders) _files -/ ;;
        programs) _command_names -e ;;
        *)
            described=("${(@)${(@)reply[2,-1]//:/\\:}/$'\t'/:}")
            _describe -V sleuth described ;;
    esac
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _sleuth "$@"; else compdef _sleuth sleuth; fi
""",
    "fish": r"""
function __sleuth_ask
    set -l program (commandline -opc)[1]
    set -g __sleuth_reply ($program completion fish --line=(commandline -cp | string collect) 2>/dev/null)
    # Where this fails, fish lists the files itself, and it alone knows its quotes, variables and ~.
    test "$__sleuth_reply[1]" != files
end
function __sleuth_complete
    set -l flag (commandline -ct | string match -r -- '^--[^=]+=')
    set -l word (commandline -ct | string replace -r -- '^--[^=]+=' '')
    set -l found $__sleuth_reply[2..]
    switch "$__sleuth_reply[1]"
        case folders
            set found (__fish_complete_directories "$word" '')
        case programs
            set found (complete -C "$word")
    end
    string join \n -- "$flag"$found
end
complete --command sleuth --condition __sleuth_ask --no-files --arguments '(__sleuth_complete)'
""",
}


@click.command("completion", short_help="Print the script that makes Tab complete Sleuth's commands.")
@click.argument("shell", type=click.Choice(list(_SCRIPTS)))
@click.option("--line", hidden=True)
@click.pass_context
def command(context: click.Context, shell: str, line: str | None) -> None:
    """Print a script that completes commands, flags, their choices, files, folders, git refs and the names of cases.

    Put one of these lines in ~/.bashrc, in ~/.zshrc after compinit, or in ~/.config/fish/config.fish.

    \b
    Examples:
      eval "$(sleuth completion bash)"
      eval "$(sleuth completion zsh)"
      sleuth completion fish | source
    """
    if line is None:
        console.show(_SCRIPTS[shell].strip())
        return
    from sleuth.cli.completing import complete

    kind, words = complete(context.find_root().command, line)
    console.show("\n".join((kind, *words)))
