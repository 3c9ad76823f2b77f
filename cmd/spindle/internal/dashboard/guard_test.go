package dashboard

import (
	"context"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

const token = "correct horse battery"

// ask passes a request through a guard, as if it had come in on 192.0.2.7. No socket is used.
func ask(g guard, method, target, body string, headers ...string) *httptest.ResponseRecorder {
	g.names, g.next = []string{"localhost", "pi.local"}, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	ctx := context.WithValue(context.Background(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 7)})
	r := httptest.NewRequestWithContext(ctx, method, target, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	g.ServeHTTP(w, r)
	return w
}

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	for _, c := range []struct {
		want    int
		target  string
		headers []string
	}{
		{200, "http://localhost:8080/status", nil},
		{200, "http://127.0.0.1:9999/status", nil},
		{200, "http://[::1]/status", nil},
		{200, "http://192.0.2.7:8080/status", nil},
		{200, "http://PI.local.:8080/status", nil},
		{403, "http://192.0.2.8:8080/status", nil},
		{403, "http://other.example/status", nil},
		{403, "http://localhost.other.example/status", nil},
		{200, "http://localhost:8080/status", []string{"Origin", "http://localhost:8080"}},
		{403, "http://localhost:8080/status", []string{"Origin", "http://localhost:3000"}},
		{403, "http://localhost:8080/status", []string{"Origin", "http://other.example"}},
		{403, "http://localhost:8080/status", []string{"Origin", "null"}},
		{403, "http://localhost:8080/status", []string{"Sec-Fetch-Site", "cross-site"}},
		{403, "http://localhost:8080/status", []string{"Sec-Fetch-Site", "same-site"}},
		{200, "http://localhost:8080/", []string{"Sec-Fetch-Site", "cross-site"}},
	} {
		if got := ask(guard{open: true}, "GET", c.target, "", c.headers...).Code; got != c.want {
			t.Errorf("%s %q: got %d, want %d", c.target, c.headers, got, c.want)
		}
	}
}

func TestTokenOrItsCookieIsNeededEverywhere(t *testing.T) {
	g := guard{token: token}
	login := func(guess string) *httptest.ResponseRecorder {
		return ask(g, "POST", "http://pi.local/login", "token="+guess, "Content-Type", "application/x-www-form-urlencoded")
	}
	if w := login("wrong"); w.Code != 401 || w.Header().Get("Set-Cookie") != "" {
		t.Errorf("a wrong token got %d %v", w.Code, w.Header())
	}
	cookie, _, _ := strings.Cut(login(token).Header().Get("Set-Cookie"), ";")
	for _, path := range []string{"/", "/main.js", "/events", "/status", "/metrics", "/healthz", "/login", "/status?token=" + digest(token)} {
		for headers, want := range map[[2]string]int{
			{"Accept", "text/html"}:                    401,
			{"Authorization", "Bearer "}:               401,
			{"Authorization", "Bearer " + token + "x"}: 401,
			{"Cookie", "spindle="}:                     401,
			{"Authorization", "Bearer " + token}:       200,
			{"Cookie", cookie}:                         200,
		} {
			if got := ask(g, "GET", "http://pi.local"+path, "", headers[:]...).Code; got != want {
				t.Errorf("%s %q: got %d, want %d", path, headers, got, want)
			}
		}
	}
}

func TestTwoDevicesOnOneHostKeepTheirOwnCookies(t *testing.T) {
	jar, err := cookiejar.New(nil)
	must(t, err)
	devices := map[string]guard{"http://localhost:8081/": {token: token}, "http://localhost:8082/": {token: "another " + token}}
	host := &url.URL{Scheme: "http", Host: "localhost", Path: "/"}
	for address, g := range devices {
		w := ask(g, "POST", address+"login", "token="+g.token, "Content-Type", "application/x-www-form-urlencoded")
		jar.SetCookies(host, w.Result().Cookies())
	}
	var cookies []string
	for _, cookie := range jar.Cookies(host) {
		cookies = append(cookies, cookie.String())
	}
	for address, g := range devices {
		if got := ask(g, "GET", address+"status", "", "Cookie", strings.Join(cookies, "; ")).Code; got != 200 {
			t.Errorf("%s: got %d", address, got)
		}
	}
}

func TestOnlyLoopbackGoesWithoutAToken(t *testing.T) {
	for _, c := range []struct {
		flags Flags
		want  string
	}{
		{Flags{Listen: "8080"}, "127.0.0.1"},
		{Flags{Listen: ":8080"}, "127.0.0.1"},
		{Flags{Listen: "localhost:8080"}, "127.0.0.1"},
		{Flags{Listen: "[::1]:8080"}, "::1"},
		{Flags{Listen: "0.0.0.0:8080", Token: token}, "0.0.0.0"},
		{Flags{Listen: "0.0.0.0:8080"}, "needs a token"},
		{Flags{Listen: "[::]:8080"}, "needs a token"},
		{Flags{Listen: "pi.local:8080"}, "needs a token"},
		{Flags{Listen: "8080", AllowHost: []string{"eeg.example"}}, "needs a token"},
		{Flags{Listen: "0.0.0.0:8080", Token: "1234"}, "easy to guess"},
		{Flags{Listen: "0.0.0.0"}, "neither a port"},
		{Flags{Listen: "65536"}, "neither a port"},
		{Flags{Listen: "8080", TLSKey: "key.pem"}, "go together"},
	} {
		got, _, _ := c.flags.address()
		if err := c.flags.Check(); err != nil {
			got = err.Error()
			if strings.Contains(got, c.want) && strings.Contains(c.want, " ") {
				continue
			}
		}
		if got != c.want {
			t.Errorf("%+v: got %s, want %s", c.flags, got, c.want)
		}
	}
}
