package cli

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCmd) Help() string {
	return "Add this to your shell's start-up file:\n\n" +
		"  eval \"$(joorsync completion bash)\"     # or zsh\n" +
		"  joorsync completion fish | source"
}

// Each script has the shell ask the binary itself, by setting COMP_LINE.
var completionScripts = map[string]string{
	"bash": "complete -o default -C joorsync joorsync\n",
	"zsh":  "autoload -Uz compinit bashcompinit; compinit; bashcompinit\ncomplete -o default -C joorsync joorsync\n",
	"fish": "complete -c joorsync -f -a '(env COMP_LINE=(commandline -cp) joorsync)'\n" +
		"complete -c joorsync -F -n '__fish_seen_subcommand_from detect; or __fish_prev_arg_in --file'\n",
}

func (c completionCmd) Run() error {
	printf("%s", completionScripts[c.Shell])
	return nil
}
