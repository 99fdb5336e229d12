// Package e2e tests the built binary through a real MCP client and real Chromium. It has only tests.
package e2e
