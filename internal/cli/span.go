package cli

import (
	"errors"
	"strings"
	"time"
)

// span is a flag's length of time. Unlike Go's own, it may be in days.
type span time.Duration

func (s *span) Set(text string) error {
	perHour := time.Duration(1)
	if days, isDays := strings.CutSuffix(text, "d"); isDays {
		text, perHour = days+"h", 24
	}
	length, err := time.ParseDuration(text)
	if err != nil || length*perHour/perHour != length {
		return errors.New("write it as 30m, 6h or 2d")
	}
	*s = span(length * perHour)
	return nil
}

func (s *span) String() string {
	if *s == 0 {
		return "0"
	}
	return strings.Replace(time.Duration(*s).String(), "h0m0s", "h", 1)
}

func (*span) Type() string { return "TIME" }
