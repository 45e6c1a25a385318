package sdk

import (
	"bytes"
	"sync"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// fastCodec is gRPC's protobuf codec, with generated code for assay's own messages. The bytes are the same.
type fastCodec struct {
	encoding.CodecV2
}

func newFastCodec() fastCodec { return fastCodec{encoding.GetCodecV2(proto.Name)} }

type generatedMessage interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVTUnsafe([]byte) error
}

func (c fastCodec) Marshal(value any) (mem.BufferSlice, error) {
	message, ours := value.(generatedMessage)
	if !ours {
		return c.CodecV2.Marshal(value)
	}
	buffer := sendBuffers.Get(message.SizeVT())
	if _, err := message.MarshalToSizedBufferVT(*buffer); err != nil {
		return nil, err
	}
	return mem.BufferSlice{mem.NewBuffer(buffer, &sendBuffers)}, nil
}

// Unmarshal copies the message once. Its strings and bytes all point into that copy, which nothing else uses.
func (c fastCodec) Unmarshal(data mem.BufferSlice, value any) error {
	message, ours := value.(generatedMessage)
	if !ours {
		return c.CodecV2.Unmarshal(data, value)
	}
	frames := make([][]byte, len(data))
	for i, frame := range data {
		frames[i] = frame.ReadOnlyData()
	}
	return message.UnmarshalVTUnsafe(bytes.Join(frames, nil))
}

// bufferPool reuses buffers without clearing them, which gRPC's own pool spends much time on.
type bufferPool struct {
	pool sync.Pool
}

var sendBuffers bufferPool

func (p *bufferPool) Get(length int) *[]byte {
	if buffer, ok := p.pool.Get().(*[]byte); ok && cap(*buffer) >= length {
		*buffer = (*buffer)[:length]
		return buffer
	}
	return new(make([]byte, length, length+length/4))
}

func (p *bufferPool) Put(buffer *[]byte) { p.pool.Put(buffer) }
