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
	senders := make([]string, len(senderHeaders))
	for i, name := range senderHeaders {
		senders[i] = message.GetHeader(name)
	}
	d.Row(senders, senderHeaders)
	d.Heading(1, d.Title)

	// Both forms are read, since a hostile message can say different things in each.
	plain := strings.ReplaceAll(message.Text, "\r\n", "\n")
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
	n := 0
	for message := range bytes.SplitSeq(content, []byte("\nFrom ")) {
		if n++; n > maxMembers {
			return fmt.Errorf("it holds more than the limit of %d messages", maxMembers)
		}
		_, message, _ = bytes.Cut(message, []byte("\n"))
		d.Child(fmt.Sprintf("%d.eml", n), message, nil)
	}
	return nil
}
