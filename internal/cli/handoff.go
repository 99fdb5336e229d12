package cli

import "github.com/spf13/cobra"

func handoffCommand(*settingFlags) *cobra.Command {
	return &cobra.Command{Use: "handoff"}
}
