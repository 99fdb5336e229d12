package cli

import "github.com/spf13/cobra"

func watchesCommand(*settingFlags) *cobra.Command {
	return &cobra.Command{Use: "watches"}
}
