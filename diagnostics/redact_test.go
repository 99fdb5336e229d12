package diagnostics

import "testing"

func TestText(t *testing.T) {
	redactor := NewRedactor([]string{`p@ss "w/rd"!`, ""})
	for text, want := range map[string]string{
		`a p@ss "w/rd"! b`:                  "a [hidden] b",
		`"p@ss \"w/rd\"!"`:                  `"[hidden]"`,
		"?q=p%40ss+%22w%2Frd%22%21":         "?q=[hidden]",
		"/p%40ss%20%22w%2Frd%22!":           "/[hidden]",
		"https://ada:pw@a.example/a@b":      "https://[hidden]@a.example/a@b",
		"/cb?code=4ab&state=x#id_token=e.y": "/cb?code=[hidden]&state=x#id_token=[hidden]",
		"[a](/x?apiKey=1) ;jsessionid=9":    "[a](/x?apiKey=[hidden]) ;jsessionid=[hidden]",
		"?X-Amz-Signature=1&user[pass]=2":   "?X-Amz-Signature=[hidden]&user[pass]=[hidden]",
		"?next=%2Fa%3Ftoken%3D1&to=%2Fa":    "?next=[hidden]&to=%2Fa",
		"?author=ada&keyword=tea&passenger=2&zipcode=1 sorted(key=len) token=x": "?author=ada&keyword=tea&passenger=2&zipcode=1 sorted(key=len) token=x",
	} {
		if got := redactor.Text(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestLog(t *testing.T) {
	for text, want := range map[string]string{
		`failed: {"user":"ada","password":"a \"b","n":1}`:     `failed: {"user":"ada","password":[hidden],"n":1}`,
		"Authorization: Basic YWRhOnB3 sent":                  "Authorization: [hidden] sent",
		"with Bearer abcdefgh123":                             "with Bearer [hidden]",
		`{"api_keys":["a]","b"],"token":{"value":"c"},"n":1}`: `{"api_keys":[hidden],"token":[hidden],"n":1}`,
		"Authorization: Token abc sent":                       "Authorization: [hidden] sent",
		`{"password":"cut sho`:                                `{"password":[hidden]`,
		"/a?token=1&b=2":                                      "/a?token=[hidden]&b=2",
		"Cookie: a=1; b=2":                                    "Cookie: [hidden]",
		"got eyJhbGciOiJIUzI1.eyJzdWIiOiIx.c2ln back":         "got [hidden] back",
		"Error: api_key=abc123, status: 401":                  "Error: api_key=[hidden], status: 401",
	} {
		if got := NewRedactor(nil).Log(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAValueThatWasCutIsStillHidden(t *testing.T) {
	if got := hidingWithCuts([]string{"0123456789abcdef"})("a 0123456789a… b…"); got != "a [hidden]… b…" {
		t.Error(got)
	}
}
