package cli

import "github.com/spf13/cobra"

func clipsCommand(*settingFlags) *cobra.Command {
	return &cobra.Command{Use: "clips"}
}
