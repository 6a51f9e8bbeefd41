package report

import (
	"bytes"
	"context"
	"encoding/json"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/testenv"
	"github.com/graphfold/graphfold/model"
)

// view is what testdata/probe.html finds at one width.
type view struct {
	Text            string
	Foreign         int
	ScrollsSideways bool
	Figures         []struct {
		Title                    string
		Width                    float64
		Clipped, Keys, Unpainted int
	}
}

func TestABrowserShowsEveryFigureAndUsersTextAsText(t *testing.T) {
	browser := testenv.Browser(t)
	const target = `</figcaption><img src="/markup"> & "β"`
	first, _ := trained(t, "a &amp; b", func(data *dataset.Dataset, _ *model.Settings) { data.Labels.Names = []string{target} })
	second, _ := trained(t, "second", func(_ *dataset.Dataset, s *model.Settings) { s.Task = model.Regression })
	page := built(t, Options{Data: example}, first, second)

	views := render(t, browser, page)
	if len(views) != 2 {
		t.Fatalf("%d views", len(views))
	}
	for _, v := range views {
		if v.Foreign > 0 || v.ScrollsSideways || !strings.Contains(v.Text, "ROC: "+target) || !strings.Contains(v.Text, first) {
			t.Errorf("got %+v", v)
		}
		var titles []string
		for _, f := range v.Figures {
			if titles = append(titles, f.Title); f.Width < 300 || f.Clipped > 0 || f.Keys == 0 || f.Unpainted > 0 {
				t.Errorf("got %+v", f)
			}
		}
		if len(titles) != 12 || !slices.Equal(titles, page.Figures()) {
			t.Errorf("the browser shows %q, want 12: %q", titles, page.Figures())
		}
	}
}

func render(t *testing.T, browser string, page *Page) (views []view) {
	var text bytes.Buffer
	check(t, page.WriteHTML(&text))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			http.ServeFile(w, r, "testdata/probe.html")
		case "/page":
			w.Header().Set("Content-Type", "text/html") // the page must name its own encoding
			_, _ = w.Write(text.Bytes())
		case "/favicon.ico":
		default:
			t.Errorf("the page asked for %s", r.URL)
		}
	}))
	defer server.Close()

	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var log strings.Builder
	command := exec.CommandContext(ctx, browser, append(args, "--user-data-dir="+t.TempDir(), server.URL)...)
	command.Stderr, command.WaitDelay = &log, 10*time.Second
	dom, err := command.Output()
	findings := regexp.MustCompile(`(?s)<pre id="findings">(.+?)</pre>`).FindSubmatch(dom)
	if err != nil || findings == nil {
		t.Fatalf("%v\n%s\n%s", err, dom, &log)
	}
	check(t, json.Unmarshal([]byte(html.UnescapeString(string(findings[1]))), &views))
	return views
}
