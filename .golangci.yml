version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, modernize, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      exclude-functions: ["(*os.File).Close", "(*os.Root).Close", "(io.Closer).Close", "(net.Listener).Close", "(*net/http.Server).Close", "(*github.com/gofrs/flock.Flock).Close"]
    misspell:
      ignore-rules: [cancelled]
formatters:
  enable: [gofmt]
