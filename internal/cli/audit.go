package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/config"
)

func auditCommand() *cobra.Command {
	var asJSON bool
	var since time.Duration
	command := &cobra.Command{
		Use:   "audit",
		Short: "Print the log of grants, decisions and actions in your browser",
		Args:  asInUsage,
		RunE: func(*cobra.Command, []string) error {
			home, err := config.Home()
			if err != nil {
				return err
			}
			out := bufio.NewWriter(os.Stdout)
			err = guards.ReadAudit(home, func(entry guards.Entry) {
				switch when := time.UnixMilli(entry.Time); {
				case since > 0 && time.Since(when) > since:
				case asJSON:
					_ = json.NewEncoder(out).Encode(entry)
				default:
					about := strings.Join(strings.Fields(entry.Caller+" "+entry.Origin+" "+entry.Detail), " ")
					_, _ = fmt.Fprintf(out, "%s  %-8s  %-13s  %s\n", when.Format(time.DateTime), entry.Kind, entry.Event, printable(about))
				}
			})
			return errors.Join(err, out.Flush())
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON object on each line")
	command.Flags().Var((*span)(&since), "since", "print only the last `TIME`, such as 30m, 6h or 2d")
	return command
}
