// Package container unpacks the formats that hold other documents.
package container

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/internal/clutter"
	"github.com/assay-cti/assay/sdk"
)

// Limits for one archive. The agent has others for archives inside archives.
const (
	maxMembers       = 10_000
	maxUnpackedBytes = 256 << 20
	// Text packs about five to one and logs fifty to one; a bomb packs a thousand to one.
	maxRatio = 250
	// ratioFloor is the size below which any ratio is harmless.
	ratioFloor = 1 << 20
)

var errBomb = fmt.Errorf("it unpacks to more than the limit of %d MiB, or of %d times its size", maxUnpackedBytes>>20, maxRatio)

func allowance(packed []byte) int64 {
	return min(max(maxRatio*int64(len(packed)), ratioFloor), maxUnpackedBytes)
}

// OpenZip opens an archive whose stated sizes are within the limits. Reading a member checks its stated size.
func OpenZip(content []byte) (*zip.Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is ever written under a member's name
		return nil, errors.New("it is damaged or cut short")
	}
	if len(archive.File) > maxMembers {
		return nil, fmt.Errorf("it holds more than the limit of %d files", maxMembers)
	}
	left := uint64(allowance(content))
	for _, member := range archive.File {
		if member.UncompressedSize64 > left {
			return nil, errBomb
		}
		left -= member.UncompressedSize64
	}
	return archive, nil
}

// ReadMember returns the content of a file in an archive.
func ReadMember(member *zip.File) ([]byte, error) {
	const encryptedFlag = 1
	if member.Flags&encryptedFlag != 0 {
		return nil, errors.New("it is encrypted: unpack it with its password first")
	}
	reader, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	content := bytes.NewBuffer(make([]byte, 0, member.UncompressedSize64+bytes.MinRead))
	if _, err := content.ReadFrom(reader); err != nil {
		return nil, fmt.Errorf("it is damaged (%w)", err)
	}
	return content.Bytes(), nil
}

var errMemberTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", sdk.MaxContentBytes>>20)

func isClutter(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return name != "." && name != ".." && clutter.Is(name) })
}

// Zip makes each file of an archive a child.
func Zip(d *draft.Draft, content []byte) error {
	archive, err := OpenZip(content)
	if err != nil {
		return err
	}
	for _, member := range archive.File {
		switch {
		case !member.Mode().IsRegular() || isClutter(member.Name):
		case member.UncompressedSize64 > sdk.MaxContentBytes:
			d.Child(member.Name, nil, errMemberTooLarge)
		default:
			unpacked, err := ReadMember(member)
			d.Child(member.Name, unpacked, err)
		}
	}
	return nil
}

// Tar does the same for a tar file.
func Tar(d *draft.Draft, content []byte) error {
	archive := tar.NewReader(bytes.NewReader(content))
	for left := int64(len(content)); len(d.Children) <= maxMembers; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return errors.New("it is damaged or cut short")
		}
		if left -= header.Size; left < 0 {
			return errors.New("it is cut short, or holds sparse files")
		}
		if header.Typeflag == tar.TypeReg && !isClutter(header.Name) {
			unpacked, err := io.ReadAll(archive)
			d.Child(strings.TrimPrefix(header.Name, "./"), unpacked, err)
		}
	}
	return fmt.Errorf("it holds more than the limit of %d files", maxMembers)
}

// Gzip makes what a gzip file holds its one child.
func Gzip(d *draft.Draft, content []byte, fileName string) error {
	reader, err := gzip.NewReader(bytes.NewReader(content))
	var unpacked []byte
	if err == nil {
		unpacked, err = io.ReadAll(io.LimitReader(reader, allowance(content)+1))
	}
	switch {
	case err != nil:
		return errors.New("it is damaged or cut short")
	case int64(len(unpacked)) > allowance(content):
		return errBomb
	}
	d.Child(strings.TrimSuffix(fileName, ".gz"), unpacked, nil)
	return nil
}
