// Package files gathers the findings that describe one file, for the sinks whose formats have file objects.
package files

import (
	"slices"
	"strings"

	"github.com/assay-cti/assay/sdk"
)

// File is at least one accepted hash, with all else that the document says of the same file.
type File struct {
	// Hashes has at most one finding of each type.
	Hashes []sdk.Finding
	// Name is the first that the document gives, or "". It is kept even where it is too common to be an indicator by itself.
	Name string
	// Names are the accepted file names and paths.
	Names []sdk.Finding
}

// Of follows the same-file links among accepted findings. A hash is in one file at most, while many files may share a name.
func Of(findings []sdk.Finding) []*File {
	isSameFile := func(l sdk.Link) bool { return l.Relation == sdk.RelationSameFile }
	if !slices.ContainsFunc(findings, func(f sdk.Finding) bool { return slices.ContainsFunc(f.Links, isSameFile) }) {
		return nil
	}
	byKey := make(map[[2]string]*sdk.Finding, len(findings))
	for i := range findings {
		byKey[[2]string{findings[i].Type, findings[i].Value}] = &findings[i]
	}
	var files []*File
	fileOf := map[*sdk.Finding]*File{}
	// Stronger hashes come first, so a weaker one that has links of its own adds them to the same file.
	for _, hashType := range []string{sdk.TypeSHA256, sdk.TypeSHA512, sdk.TypeSHA1, sdk.TypeMD5, sdk.TypeSSDeep, sdk.TypeTLSH} {
		for i := range findings {
			hash := &findings[i]
			if hash.Type != hashType || !slices.ContainsFunc(hash.Links, isSameFile) {
				continue
			}
			if fileOf[hash] == nil {
				fileOf[hash] = &File{Hashes: []sdk.Finding{*hash}}
				files = append(files, fileOf[hash])
			}
			for _, link := range hash.Links {
				if isSameFile(link) {
					fileOf[hash].add(link, byKey[[2]string{link.Type, link.Value}], fileOf)
				}
			}
		}
	}
	return files
}

func (f *File) add(link sdk.Link, linked *sdk.Finding, fileOf map[*sdk.Finding]*File) {
	switch {
	case link.Type == sdk.TypeFileName || link.Type == sdk.TypeFilePath:
		if f.Name == "" {
			f.Name = link.Value[strings.LastIndexAny(link.Value, `\/`)+1:]
		}
		if linked != nil && !slices.ContainsFunc(f.Names, func(name sdk.Finding) bool { return name.Value == link.Value }) {
			f.Names = append(f.Names, *linked)
		}
	case linked != nil && fileOf[linked] == nil && !slices.ContainsFunc(f.Hashes, func(hash sdk.Finding) bool { return hash.Type == link.Type }):
		f.Hashes, fileOf[linked] = append(f.Hashes, *linked), f
	}
}
