package tensorfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func decodeBytes(content []byte, foreign bool) (File, error) {
	return decode(bytes.NewReader(content), int64(len(content)), foreign)
}

func TestEveryChangedByteIsRefusedOrHarmless(t *testing.T) {
	want := sample()
	_, content := saved(t, want)
	for at, original := range content {
		for flips := 1; flips < 256; flips++ {
			if testing.Short() && flips&(flips-1) != 0 {
				continue // single bits only
			}
			content[at] = original ^ byte(flips)
			if got, err := decodeBytes(content, false); err == nil && !identical(got, want) {
				t.Fatalf("with byte %d set to %#x, read %v", at, content[at], got)
			}
		}
		content[at] = original
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	_, content := saved(t, sample())
	for size := range content {
		cause := fmt.Sprintf("at byte %d,", size)
		if size == 0 {
			cause = "empty"
		}
		for _, foreign := range []bool{true, false} {
			if _, err := decodeBytes(content[:size], foreign); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("got error %v, want %q", err, cause)
			}
		}
	}
}

func TestAFileThatIsCutWhileItIsReadIsRefused(t *testing.T) {
	_, content := saved(t, vector(pieceBytes/valueBytes+2))
	_, err := decode(bytes.NewReader(content[:len(content)-1]), int64(len(content)), true)
	if cause := fmt.Sprintf(`tensor "v" at byte %d`, len(content)-1); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got error %v, want %q", err, cause)
	}
}

// framed builds a file from a header and a number of zero bytes.
func framed(header string, dataBytes int) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + strings.Repeat("\x00", dataBytes)
}

func oneTensor(dtype, shape, offsets string, dataBytes int) string {
	return framed(fmt.Sprintf(`{"w":{"dtype":%q,"shape":%s,"data_offsets":%s}}`, dtype, shape, offsets), dataBytes)
}

const scalar = `{"dtype":"F32","shape":[],"data_offsets":[0,4]}`

var badFiles = []struct {
	content string
	kind    error
	cause   string
}{
	{"", errNotSafetensors, "empty"},
	{"smiles,y\nCCO,1\n", errNotSafetensors, "no JSON header starts at byte 8"},
	{"PK\x03\x04\x00\x00\x08\x08\x00\x00", errNotSafetensors, "zip archive"},
	{"\x80\x02\x8a\x0alegacy format", errNotSafetensors, "pickle"},
	{"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03", errNotSafetensors, "gzip"},
	{"\xff\xff\xff\xff\xff\xff\xff\xff{}", errNotSafetensors, "the limit is 100000000"},
	{"\x00\x00\x00\x05\x00\x00\x00\x00{}", errDamaged, "cut off at byte 10"},
	{framed(`{"w":?}`, 0), errDamaged, "at byte 13"},
	{framed(`{"w":`+strings.Repeat("[", 20_000), 0), errDamaged, "depth"},
	{framed(`{"__metadata__":{"k":1}}`, 0), errDamaged, "not a map of strings"},
	{framed(`{"__metadata__":[]}`, 0), errDamaged, "not a map of strings"},
	{framed(`{} {}`, 0), errDamaged, "at byte 11"},
	{framed(`{"__metadata__":{}`, 0), errDamaged, "unexpected end"},
	{framed(`{"w":`+scalar+`,"\u0077":`+scalar+`}`, 4), errDamaged, `the key "w" twice`},
	{framed(`{"w":{"dtype":"I32",`+scalar[1:]+`}`, 4), errDamaged, `the key "dtype" twice`},
	{framed(`{"__metadata__":{"k":"a","k":"b"}}`, 0), errDamaged, `the key "k" twice`},
	{framed(`{"__metadata__":{},"__metadata__":{}}`, 0), errDamaged, `the key "__metadata__" twice`},
	{framed(`{"w":null}`, 0), errDamaged, `entry "w"`},
	{oneTensor("F32", "[1]", "[0]", 4), errDamaged, `entry "w"`},
	{oneTensor("F8_E4M3", "[4]", "[0,4]", 4), errDType, `tensor "w": unsupported dtype "F8_E4M3"`},
	{oneTensor("F64", "[2]", "[0,8]", 8), errDamaged, "shape [2]"},
	{oneTensor("F32", "[2]", "[0,4]", 4), errDamaged, "shape [2]"},
	{oneTensor("F32", "[-1,-1]", "[0,4]", 4), errDamaged, "shape [-1 -1]"},
	{oneTensor("F32", "[4294967296,4294967296]", "[0,0]", 0), errDamaged, "does not match"},
	{oneTensor("F32", "[250000000]", "[0,1000000000]", 4), errDamaged, `999999996 bytes before the end of tensor "w"`},
	{oneTensor("F32", "[1]", "[4,8]", 8), errDamaged, "gap"},
	{oneTensor("F32", "[1]", "[-4,0]", 0), errDamaged, "offset -4"},
	{oneTensor("F32", "[1]", "[0,4]", 7), errDamaged, "the 3 bytes from byte"},
	{framed(`{"a":`+scalar+`,"b":`+scalar+`}`, 4), errDamaged, `"b" starts at data offset 0 instead of 4`},
}

func holding(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "weights")
	must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func wantRefusal(t *testing.T, read func(string) (File, error), path string, kind error, cause string) {
	t.Helper()
	var err error
	if got := bytesAllocated(func() { _, err = read(path) }); got > 1<<20 {
		t.Errorf("%s: allocated %d bytes", cause, got)
	}
	if !errors.Is(err, kind) || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), cause) {
		t.Errorf("got error %v, want %q with the path and %q", err, kind, cause)
	}
}

func TestBadFilesAreRefusedByCause(t *testing.T) {
	for _, bad := range badFiles {
		wantRefusal(t, ReadForeign, holding(t, bad.content), bad.kind, bad.cause)
	}
	wantRefusal(t, Read, t.TempDir(), errNotSafetensors, "folder")
	wantRefusal(t, Read, filepath.Join(t.TempDir(), "missing"), fs.ErrNotExist, "")

	large := holding(t, "")
	must(t, os.Truncate(large, 1<<30))
	wantRefusal(t, Read, large, errNotSafetensors, "no JSON header")
}

func TestNullMetadataAndUnknownFieldsArePassedOver(t *testing.T) {
	f, err := ReadForeign(holding(t, framed(`{"__metadata__":null,"w":{"note":[{"a":1}],`+scalar[1:]+`}  `, 4)))
	if err != nil || len(f.Metadata) != 0 || len(f.Tensors["w"].Data) != 1 {
		t.Errorf("got %v, %v", f, err)
	}
}

func TestOnlyReadNeedsAValidChecksum(t *testing.T) {
	_, edited := saved(t, sample())
	edited[len(edited)-1]++
	for content, kind := range map[string]error{
		oneTensor("F32", "[1]", "[0,4]", 4): errNoChecksum,
		string(edited):                      errDamaged,
	} {
		path := holding(t, content)
		wantRefusal(t, Read, path, kind, "checksum")
		_, err := ReadForeign(path)
		must(t, err)
	}
}

func FuzzDecode(f *testing.F) {
	_, content := saved(f, sample())
	f.Add(content)
	f.Add([]byte(oneTensor("I32", "[1]", "[0,4]", 4)))
	for _, bad := range badFiles {
		f.Add([]byte(bad.content[:min(len(bad.content), 500)]))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := decodeBytes(content, true)
		if err != nil {
			return
		}
		if _, err := encodeHeader(file, ""); err != nil {
			t.Errorf("accepted what WriteForeign refuses: %v", err)
		}
		values := 0
		for _, tensor := range file.Tensors {
			values += len(tensor.Data)
		}
		if values*valueBytes > len(content) {
			t.Errorf("read %d values from %d bytes", values, len(content))
		}
	})
}
