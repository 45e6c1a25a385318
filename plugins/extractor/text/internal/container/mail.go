package container

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/jhillyerd/enmime/v2"

	"github.com/assay-cti/assay/plugins/extractor/text/internal/draft"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/markup"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/ocr"
	"github.com/assay-cti/assay/plugins/extractor/text/internal/prose"
	"github.com/assay-cti/assay/sdk"
)

// senderHeaders are the ones that are kept as text. The others name the recipient and their servers.
var senderHeaders = []string{"From", "Reply-To", "Return-Path"}

// Mail reads a message, and makes each attachment a child.
func Mail(ctx context.Context, d *draft.Draft, content []byte, reader *ocr.Engine) error {
	parser := enmime.NewParser(enmime.DisableTextConversion(true), enmime.DisableCharacterDetection(true))
	message, err := parser.ReadEnvelope(bytes.NewReader(content))
	if err != nil {
		return fmt.Errorf("the message is damaged: %w", err)
	}
	d.Title = message.GetHeader("Subject")
	d.Published, _ = message.Date()
	d.Published = d.Published.UTC()
	d.TLP, _ = sdk.ParseTLP(message.GetHeader("X-TLP"))
	d.TLP = max(d.TLP, prose.Label(d.Title))
	senders := make([]string, len(senderHeaders))
	for i, name := range senderHeaders {
		senders[i] = message.GetHeader(name)
	}
	d.Row(senders, senderHeaders)
	d.Heading(1, d.Title)

	// Both forms are read, since a hostile message can say different things in each.
	plain := strings.ReplaceAll(message.Text, "\r\n", "\n")
	if message.Root.DepthMatchFirst(deletesSpaces) != nil {
		plain = strings.ReplaceAll(plain, " \n", "")
	}
	if strings.Contains(plain, "-----BEGIN PGP MESSAGE-----") {
		d.Child("body", nil, errEncryptedMail)
	}
	d.Blocks(plain, prose.Blocks(plain))
	if err := markup.Fragment(d, message.HTML); err != nil {
		return err
	}
	pictures := reader.NewBatch(ctx)
	for _, part := range slices.Concat(message.Attachments, message.Inlines, message.OtherParts) {
		embedded := part.Disposition != "attachment" || part.ContentID != "" && strings.Contains(message.HTML, "cid:"+part.ContentID)
		switch {
		case strings.HasSuffix(part.ContentType, "-signature") || len(part.Content) == 0 && part.FileName == "":
		case strings.HasSuffix(part.ContentType, "pkcs7-mime") || part.ContentType == "application/pgp-encrypted":
			return errEncryptedMail
		case strings.HasPrefix(part.ContentType, "image/") && embedded:
			pictures.ReadEmbedded(part.Content)
		case part.Disposition != "attachment" && (part.ContentType == "text/plain" && strings.Contains(message.Text, string(part.Content)) || string(part.Content) == message.HTML):
		default:
			addAttachment(d, part)
		}
	}
	return pictures.AddTo(d)
}

// deletesSpaces reports whether the part's lines were broken anywhere, each with a space to mark it (RFC 3676).
func deletesSpaces(part *enmime.Part) bool {
	_, parameters, _ := mime.ParseMediaType(strings.ToLower(part.Header.Get("Content-Type")))
	return parameters["format"] == "flowed" && parameters["delsp"] == "yes"
}

var errEncryptedMail = errors.New("the message is encrypted: save it decrypted")

func addAttachment(d *draft.Draft, part *enmime.Part) {
	name := cmp.Or(part.FileName, "attachment")
	if i := slices.IndexFunc(part.Errors, func(e *enmime.Error) bool { return e.Severe }); i >= 0 {
		d.Child(name, nil, fmt.Errorf("it is damaged (%s)", part.Errors[i].Detail))
		return
	}
	d.Child(name, part.Content, nil)
	mediaType := part.ContentType
	if part.Charset != "" && strings.HasPrefix(mediaType, "text/") { // the parser has converted it
		mediaType = mime.FormatMediaType(mediaType, map[string]string{"charset": "utf-8"})
	}
	d.Children[len(d.Children)-1].Document.MediaType = mediaType
}

// Mailbox makes each message of an mbox file a child.
func Mailbox(d *draft.Draft, content []byte) error {
	var messages [][]byte
	for piece := range bytes.SplitSeq(content, []byte("\nFrom ")) {
		_, message, _ := bytes.Cut(piece, []byte("\n"))
		// A line of a body may start with From too, but no header follows it.
		if name, _, _ := bytes.Cut(message, []byte(":")); len(messages) > 0 && (len(name) == len(message) || bytes.ContainsAny(name, " \n/")) {
			last := &messages[len(messages)-1]
			*last = append(append(*last, "\nFrom "...), piece...)
		} else if messages = append(messages, bytes.Clone(message)); len(messages) > maxMembers {
			return fmt.Errorf("it holds more than the limit of %d messages", maxMembers)
		}
	}
	for i, message := range messages {
		d.Child(fmt.Sprintf("%d.eml", i+1), message, nil)
	}
	return nil
}
