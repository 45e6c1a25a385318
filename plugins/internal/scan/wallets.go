package scan

import (
	"bytes"
	"crypto/sha256"
	"math/big"
	"strings"

	"golang.org/x/crypto/sha3"

	"github.com/assay-cti/assay/sdk"
)

const minWalletLength = 26

// wallet returns the type of the address that the word is, or "" if no checksum holds.
func wallet(word string) string {
	switch {
	case len(word) <= 35 && oneOf(word[0], "13") && isBase58Check(word), hasPrefixFold(word, "bc1") && isBech32(word):
		return sdk.TypeBTC
	case len(word) == 42 && strings.HasPrefix(word, "0x") && isEIP55(word[2:]):
		return sdk.TypeETH
	case (len(word) == 95 || len(word) == 106) && oneOf(word[0], "48") && isMonero(word):
		return sdk.TypeXMR
	}
	return ""
}

// decodeBase58 returns the number as exactly size bytes, or nil.
func decodeBase58(digits string, size int) []byte {
	const alphabet = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	number, base, place := new(big.Int), big.NewInt(58), new(big.Int)
	for i := range len(digits) {
		value := strings.IndexByte(alphabet, digits[i])
		if value < 0 {
			return nil
		}
		number.Add(number.Mul(number, base), place.SetInt64(int64(value)))
	}
	if number.BitLen() > 8*size {
		return nil
	}
	return number.FillBytes(make([]byte, size))
}

func isBase58Check(word string) bool {
	decoded := decodeBase58(word, 25)
	if decoded == nil {
		return false
	}
	once := sha256.Sum256(decoded[:21])
	twice := sha256.Sum256(once[:])
	return bytes.Equal(twice[:4], decoded[21:])
}

// isBech32 checks a SegWit address: BIP 173 for witness version 0, BIP 350 for later ones.
func isBech32(word string) bool {
	const alphabet = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
	if len(word) > 90 || classesIn(word)&letter == letter {
		return false
	}
	word = strings.ToLower(word)
	values := []int{'b' >> 5, 'c' >> 5, 0, 'b' & 31, 'c' & 31}
	for i := len("bc1"); i < len(word); i++ {
		values = append(values, strings.IndexByte(alphabet, word[i]))
	}
	checksum := 1
	for _, value := range values {
		if value < 0 {
			return false
		}
		top := checksum >> 25
		checksum = checksum&0x1ffffff<<5 ^ value
		for bit, generator := range [...]int{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3} {
			checksum ^= generator * (top >> bit & 1)
		}
	}
	if word[3] == 'q' {
		return checksum == 1
	}
	return checksum == 0x2bc830a3
}

func keccak(data []byte) []byte {
	hash := sha3.NewLegacyKeccak256()
	hash.Write(data)
	return hash.Sum(nil)
}

// isEIP55 checks the case of an Ethereum address. One in a single case carries no checksum, and passes.
func isEIP55(digits string) bool {
	kinds := classesIn(digits)
	if kinds&notHex != 0 || kinds&letter != letter {
		return kinds&notHex == 0 && kinds&letter != 0
	}
	hash := keccak([]byte(strings.ToLower(digits)))
	for i := range len(digits) {
		wantsUpper := hash[i/2]<<(4*(i%2))&0x80 != 0
		if kind := classes[digits[i]]; kind&letter != 0 && wantsUpper != (kind&upper != 0) {
			return false
		}
	}
	return true
}

// isMonero decodes blocks of 11 digits to 8 bytes, and a last one of 7 to 5, and checks the final four bytes.
func isMonero(word string) bool {
	var decoded []byte
	for word != "" {
		digits, size := 11, 8
		if len(word) < digits {
			digits, size = len(word), 5
		}
		block := decodeBase58(word[:digits], size)
		if block == nil {
			return false
		}
		decoded, word = append(decoded, block...), word[digits:]
	}
	body := len(decoded) - 4
	return bytes.Equal(keccak(decoded[:body])[:4], decoded[body:])
}
