package modelfile_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/assay-cti/assay/models/modelfile"
)

func sample() []byte {
	f := modelfile.New("test")
	f.Put("weights", []byte{1, 2, 3})
	return f.Bytes()
}

func TestAnyDamageIsAnError(t *testing.T) {
	whole := sample()
	if f, err := modelfile.Parse(whole, "test"); err != nil || !bytes.Equal(f.Get("weights"), []byte{1, 2, 3}) {
		t.Fatal(err)
	}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{flipped, whole[:i]} {
			if _, err := modelfile.Parse(damaged, "test"); err == nil {
				t.Errorf("damage at byte %d passed", i)
			}
		}
	}
}

func TestMismatchesAreNamed(t *testing.T) {
	newer := sample()
	newer[len("ASSAYMDL")]++
	for want, data := range map[string][]byte{"format version 2": newer, `the kind "test"`: sample(), "not an assay model": []byte("{}")} {
		if _, err := modelfile.Parse(data, "other"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample()[:len(sample())-4])
	f.Fuzz(func(t *testing.T, data []byte) {
		data = binary.LittleEndian.AppendUint32(bytes.Clone(data), crc32.ChecksumIEEE(data))
		if file, err := modelfile.Parse(data, "test"); err == nil && len(file.Bytes()) > len(data) {
			t.Error("it grew")
		}
	})
}
