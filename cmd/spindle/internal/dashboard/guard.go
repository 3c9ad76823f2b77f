package dashboard

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const (
	maxBodyBytes = 4 << 10
	// The page may load and talk to nothing but this server, and may not be framed.
	contentPolicy = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

// A guard stands before every handler. The Host check defeats DNS rebinding,
// and the Origin check defeats requests made by another site's page.
type guard struct {
	// names are the host names that this machine answers to, in lower case.
	names []string
	token string
	// open is set if only stored files need the token.
	open bool
	next http.Handler
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	switch {
	case !g.ownHost(r):
		http.Error(w, "unknown host name: allow it with --allow-host", http.StatusForbidden)
	case !sameOrigin(r):
		http.Error(w, "requests from other sites are refused", http.StatusForbidden)
	case r.Method == http.MethodPost && r.URL.Path == "/login":
		g.login(w, r)
	case !g.open && !isPublic(r) && !g.authorized(r):
		refuse(w, r, "")
	default:
		g.next.ServeHTTP(w, r)
	}
}

// ownHost ignores the port, which a tunnel or a proxy may have changed.
func (g *guard) ownHost(r *http.Request) bool {
	host := strings.ToLower(strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), "."))
	if slices.Contains(g.names, host) {
		return true
	}
	address, err := netip.ParseAddr(host)
	if err != nil {
		return false
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return address.IsLoopback() || local != nil && local.IP.Equal(address.AsSlice())
}

func sameOrigin(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		return strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
	}
	// An image or a script tag sends no Origin. A link to the page is harmless.
	site := r.Header.Get("Sec-Fetch-Site")
	return site == "" || site == "none" || site == "same-origin" || r.Method == http.MethodGet && r.URL.Path == "/"
}

// isPublic reports whether the sign-in page needs what is asked for.
func isPublic(r *http.Request) bool {
	return r.Method == http.MethodGet && (r.URL.Path == "/style.css" || r.URL.Path == "/icon.svg")
}

// private asks for the token even where the rest is open: any user of the machine can reach a loopback port.
func (g *guard) private(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g.authorized(r) {
			next.ServeHTTP(w, r)
		} else {
			refuse(w, r, "")
		}
	})
}

func (g *guard) authorized(r *http.Request) bool {
	if bearer, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok && same(bearer, g.token) {
		return true
	}
	return slices.ContainsFunc(r.CookiesNamed(cookieName(r)), func(cookie *http.Cookie) bool { return same(cookie.Value, digest(g.token)) })
}

// cookieName holds the port, since a browser has one set of cookies for all the ports of a host.
func cookieName(r *http.Request) string { return "spindle" + (&url.URL{Host: r.Host}).Port() }

// login trades the token for a cookie, so that it is never part of an address.
func (g *guard) login(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	if !same(strings.TrimSpace(r.PostFormValue("token")), g.token) {
		refuse(w, r, "That is not this device's token.")
		return
	}
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: digest(g.token),
		HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteLaxMode,
	})
	w.Header().Set("Location", "./")
	w.WriteHeader(http.StatusSeeOther)
}

// refuse shows a person the sign-in page, with the reason if there is one.
func refuse(w http.ResponseWriter, r *http.Request, reason string) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	// The page's addresses are relative, so that it works behind a proxy, and so only at the top.
	if !strings.Contains(r.Header.Get("Accept"), "text/html") || strings.Count(r.URL.Path, "/") > 1 {
		http.Error(w, cmp.Or(reason, "sign in on the dashboard, or send the token as Authorization: Bearer TOKEN"), http.StatusUnauthorized)
		return
	}
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = io.WriteString(w, strings.Replace(loginPage, "<!-- refusal -->", reason, 1)) // the client has gone
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

// same takes a time that tells nothing of the secret, not even its length.
func same(guess, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(digest(guess)), []byte(digest(secret))) == 1
}
