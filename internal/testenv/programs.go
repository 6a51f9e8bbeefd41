package testenv

import (
	"os"
	"testing"
)

// Python returns an interpreter that has NumPy, or skips the test.
func Python(tb testing.TB) string {
	tb.Helper()
	return program(tb, "GRAPHFOLD_PYTHON", "a Python with NumPy; .ci/python-env makes one")
}

// InferenceClient returns a Python that has Triton's client, or skips the test.
func InferenceClient(tb testing.TB) string {
	tb.Helper()
	return program(tb, "GRAPHFOLD_TRITON", "a Python with tritonclient; .ci/triton-env makes one")
}

// Browser returns a Chromium, or skips the test.
func Browser(tb testing.TB) string {
	tb.Helper()
	return program(tb, "GRAPHFOLD_BROWSER", "the path of Chromium or Chrome")
}

func program(tb testing.TB, variable, what string) string {
	tb.Helper()
	path := os.Getenv(variable)
	if path == "" {
		tb.Skipf("to run this, set %s to %s", variable, what)
	}
	return path
}
