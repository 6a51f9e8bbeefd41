package serve

import (
	"bufio"
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/internal/moltest"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/internal/testenv"
	"github.com/graphfold/graphfold/model"
)

const anyPort = "127.0.0.1:0"

// running serves until stop, which returns at once. The test ends only when the server has.
func running(t *testing.T, s *Server) (address string, stop func()) {
	ctx, stop := context.WithCancel(t.Context())
	urls, ended := make(chan string), make(chan error, 1)
	go func() { ended <- s.Run(ctx, func(url string) { urls <- url }) }()
	select {
	case err := <-ended:
		t.Fatal(err)
	case url := <-urls:
		_, address, _ = strings.Cut(url, "://")
	}
	t.Cleanup(func() { check(t, <-ended) })
	return address, stop
}

func TestOnlyLoopbackIsOpenByDefault(t *testing.T) {
	for address, open := range map[string]bool{
		"": true, "localhost:1": true, "[::1]:1": true, "127.8.8.8:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "localhost.example:1": false,
	} {
		if err := (Options{Address: address}).Validate("m"); (err == nil) != open {
			t.Errorf("%q: %v", address, err)
		}
		check(t, Options{Address: address, NoAuth: true}.Validate("m"))
		check(t, Options{Address: address, TokenFile: "t"}.Validate("m"))
	}

	path, rebound := moleculeModel(t, 1), request("/v2/models", nil)
	rebound.Host = "pages.example:8000"
	expect(t, send(opened(t, Options{}, path), rebound), 403, "addressed to localhost")
	expect(t, send(opened(t, Options{NoAuth: true}, path), rebound), 200, `{"models":["mol"]}`)
}

func TestATokenGuardsAllButTheProbesAndCanBeReplaced(t *testing.T) {
	const first, second = "0123456789abcdef", "fedcba9876543210"
	file := moltest.File(t, "token", first)
	s := opened(t, Options{TokenFile: file}, moleculeModel(t, 1))
	for _, path := range []string{"/v2", "/v2/models", "/v2/models/mol", "/v2/models/mol/ready", "/v2/models/none", infer, "/predict/mol", "/metrics", "/"} {
		for _, sent := range []string{"", "Bearer ", "Bearer " + second, "Basic " + first, first} {
			expect(t, send(s, request(path, nil, "Authorization", sent)), 401, "Bearer TOKEN")
		}
	}
	expect(t, send(s, request("/v2/health/live", nil)), 200, `{"live":true}`)
	expect(t, send(s, request("/v2/health/ready", nil)), 200, `"ready":true`)
	with := func(token string) *http.Request { return request("/v2", nil, "Authorization", "bearer "+token) }

	check(t, os.WriteFile(file, []byte("\n"), 0o600))
	if s.Reload() == nil {
		t.Error("an empty token was taken")
	}
	expect(t, send(s, with("")), 401, "")
	expect(t, send(s, with(first)), 200, "binary_tensor_data")
	check(t, os.WriteFile(file, []byte(second), 0o600))
	check(t, s.Reload())
	expect(t, send(s, with(first)), 401, "")
	expect(t, send(s, with(second)), 200, "")
}

// certify writes a new certificate with its key, and returns a client that trusts only that.
func certify(t *testing.T, path string) *http.Client {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})
	check(t, os.WriteFile(path, append(key, certificate...), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
}

func TestTLSWithARenewedCertificate(t *testing.T) {
	file := filepath.Join(t.TempDir(), "both.pem")
	old := certify(t, file)
	s := opened(t, Options{Address: anyPort, CertFile: file, KeyFile: file}, moleculeModel(t, 1))
	address, _ := running(t, s)
	reaches := func(client *http.Client) bool {
		response, err := client.Get("https://" + address + "/v2")
		return err == nil && response.Body.Close() == nil && response.StatusCode == 200
	}
	renewed := certify(t, file)
	if !reaches(old) || reaches(renewed) {
		t.Error("the first certificate is not in use")
	}
	if check(t, s.Reload()); reaches(old) || !reaches(renewed) {
		t.Error("the second certificate is not in use")
	}
}

func TestAReloadKeepsTheOldModelUnlessTheNewIsGood(t *testing.T) {
	path, other := moleculeModel(t, 1), moleculeModel(t, 2)
	s, good := opened(t, Options{}, path), must(os.ReadFile(other))
	ask := func(s *Server) string { return send(s, request("/predict/mol", `{"smiles":"CCO"}`)).Body.String() }
	before := ask(s)
	check(t, s.Reload())
	for _, spoil := range []func() error{
		func() error { return os.WriteFile(path, good[:len(good)-1], 0o600) },
		func() error { return nodetest.Ones("gcn", false).Save(path) },
		func() error { return os.Remove(path) },
	} {
		if check(t, spoil()); s.Reload() == nil || ask(s) != before {
			t.Errorf("a bad file was taken: %s", ask(s))
		}
	}
	check(t, os.WriteFile(path, good, 0o600))
	if check(t, s.Reload()); ask(s) == before || ask(s) != ask(opened(t, Options{}, other)) {
		t.Errorf("got %s", ask(s))
	}
	metrics := send(s, request("/metrics", nil))
	for _, line := range []string{`outcome="changed"} 1`, `outcome="failed"} 3`, `outcome="unchanged"} 1`} {
		expect(t, metrics, 200, `graphfold_reloads_total{model="mol",`+line)
	}
	if versions := strings.Count(metrics.Body.String(), "graphfold_model_loaded_timestamp_seconds{"); versions != 1 {
		t.Errorf("%d versions are listed", versions)
	}
}

func TestDrainingAnswersARequestThatIsStillArriving(t *testing.T) {
	s := opened(t, Options{Address: anyPort}, moleculeModel(t, 1))
	address, stop := running(t, s)
	conn := must(net.Dial("tcp", address))
	defer conn.Close()
	must(io.WriteString(conn, "POST /predict/mol HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 14\r\n\r\n"))
	replies := bufio.NewReader(conn)
	next := func() (status int, closes bool) {
		response, err := http.ReadResponse(replies, nil)
		check(t, err)
		defer response.Body.Close()
		return response.StatusCode, response.Close
	}
	next() // the handler has begun to read
	stop()
	until(func() bool { return send(s, request("/v2/health/ready", nil)).Code == 503 })
	time.Sleep(farewell * 3 / 2)
	must(io.WriteString(conn, `{"smiles":"C"}`))
	if status, closes := next(); status != 200 || !closes {
		t.Errorf("got %d, closing %t", status, closes)
	}
}

func TestAClientsTextStaysOutOfLabelsAndWithinItsLogRecord(t *testing.T) {
	var logs bytes.Buffer
	s := opened(t, Options{Logger: slog.New(slog.NewJSONHandler(&logs, nil)), LogRequests: true}, moleculeModel(t, 1))
	logs.Reset()
	expect(t, send(s, request("/predict/forged%0A%ff%22", "{}")), 404, "")
	var record struct{ Path string }
	if err := json.Unmarshal(logs.Bytes(), &record); err != nil || !strings.Contains(record.Path, "forged\n") {
		t.Errorf("%v: %s", err, &logs)
	}
	metrics := send(s, request("/metrics", nil))
	if expect(t, metrics, 200, `graphfold_requests_total{code="404",model=""} 1`); strings.Contains(metrics.Body.String(), "forged") {
		t.Error("it became a label")
	}
}

func TestTritonsClientGetsPredictsNumbers(t *testing.T) {
	python, smiles := testenv.InferenceClient(t), []string{"CCO", "C1CC", "c1ccccc1O"}
	molecules, bundle := moleculeModel(t, 1), bundleOf(t, compress.Codes, false)
	const token = "0123456789abcdef"
	address, _ := running(t, opened(t, Options{Address: anyPort, Token: token}, molecules, bundle))
	cmd := exec.Command(python, append([]string{"testdata/triton_client.py", address, token}, smiles...)...)
	cmd.Stderr = os.Stderr
	var forms []struct {
		Scores, Probabilities []any
		Errors, Classes       []string
	}
	check(t, json.Unmarshal(must(cmd.Output()), &forms))

	scores := fromFiles(t, molecules, moltest.File(t, "new.csv", append([]string{"smiles"}, smiles...)...), false)
	ofNodes := func(opts model.RunOptions) *model.Predictions {
		return must(graphfold.PredictNew(t.Context(), must(compress.Load(bundle)), newNodeTables(t), compress.Asking{}, opts))
	}
	classes, shares := ofNodes(model.RunOptions{}).Words, ofNodes(model.RunOptions{Probabilities: true}).Values
	for _, form := range [2]int{0, 1} {
		got := forms[form]
		for i, x := range scores.Values {
			if same(t, smiles[i], got.Scores[i], x); got.Errors[i] != scores.Remark(i) {
				t.Errorf("%s has the error %q", smiles[i], got.Errors[i])
			}
		}
		for i, x := range shares {
			if same(t, "a probability", got.Probabilities[i], x); got.Classes[i/4] != classes[i/4] {
				t.Errorf("got %q, want %q", got.Classes, classes)
			}
		}
	}
}

func TestPredictingLinksNoServer(t *testing.T) {
	for path := range strings.Lines(string(must(exec.Command("go", "list", "-deps", "..").Output()))) {
		if strings.Contains(path, "prometheus") || strings.HasSuffix(path, "/serve\n") || path == "net/http\n" {
			t.Errorf("the package graphfold imports %s", path)
		}
	}
}
