// Package hashing turns words and their combinations into feature numbers. Every model file depends on these values.
package hashing

// Word hashes text without regard to ASCII case.
func Word(text string) uint32 {
	h := uint32(2166136261)
	for i := range len(text) {
		h = (h ^ uint32(text[i]|0x20)) * 16777619
	}
	return h
}

// Join hashes an ordered pair.
func Join(a, b uint32) uint32 {
	h := (uint64(a)<<32 | uint64(b)) * 0x9E3779B97F4A7C15
	return uint32(((h ^ h>>32) * 0xD6E8FEB86659FD93) >> 32)
}

// Stem cuts a word's inflection, so that drop, drops, dropped and dropping agree. The result need not be a word.
func Stem(word string) string {
	n := len(word)
	at := func(back int) byte { return word[n-back] | 0x20 }
	switch {
	case n <= 3:
	case n > 4 && at(1) == 'g' && at(2) == 'n' && at(3) == 'i':
		n -= 3
	case at(1) == 'd' && at(2) == 'e':
		n -= 2
	case at(1) == 's' && at(2) != 's':
		n--
	}
	for n > 2 && (at(1) == 'e' || at(1) == 'y' || at(1) == 'i' || n > 3 && at(1) == at(2)) {
		n--
	}
	return word[:n]
}
