package attack

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/modelfile"
	"github.com/assay-cti/assay/models/syntax"
)

// A procedure is stored as its relationship's UUID, its user's ATT&CK id, and sixteen-bit hashes of its
// rarest stems. That is enough to find the nearest, and holds none of MITRE's words.
const (
	userBytes      = len("G0001")
	procedureStems = 10
	procedureBytes = len(uuid.UUID{}) + userBytes + 2*procedureStems
)

// procedures has the records of each class, end to end.
type procedures [][]byte

func (p procedures) put(f *modelfile.File) {
	var data []byte
	for _, records := range p {
		data = append(binary.LittleEndian.AppendUint32(data, uint32(len(records)/procedureBytes)), records...)
	}
	f.Put("procedures", data)
}

func getProcedures(f *modelfile.File, classes int) procedures {
	p, data := make(procedures, classes), f.Get("procedures")
	for class := range p {
		if !f.Expect(len(data) >= 4 && uint64(binary.LittleEndian.Uint32(data)) <= uint64((len(data)-4)/procedureBytes), "procedures") {
			break
		}
		end := 4 + procedureBytes*int(binary.LittleEndian.Uint32(data))
		p[class], data = data[4:end], data[end:]
	}
	return p
}

func stemsOf(text string) (stems []uint32) {
	for word := range syntax.Words(text) {
		stems = append(stems, syntax.StemOf(word))
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// short is never zero, which pads a record.
func short(stem uint32) uint16 { return max(uint16(stem>>16^stem), 1) }

func (m *Model) indexProcedures(all []kb.Procedure) {
	m.procedures = make(procedures, len(m.parents))
	for _, procedure := range all {
		id, err := uuid.Parse(strings.TrimPrefix(procedure.STIXID, "relationship--"))
		class := m.classes[procedure.Technique]
		if err != nil || class == 0 || len(procedure.User.ID) != userBytes {
			continue
		}
		stems := stemsOf(strings.ReplaceAll(procedure.Text, procedure.User.Name, ""))
		slices.SortStableFunc(stems, func(a, b uint32) int { return int(math.Round(float64(16 * (m.ngrams.Rarity(b) - m.ngrams.Rarity(a))))) })
		record := slices.Concat(id[:], []byte(procedure.User.ID))
		for _, stem := range stems[:min(len(stems), procedureStems)] {
			record = binary.LittleEndian.AppendUint16(record, short(stem))
		}
		m.procedures[class] = append(m.procedures[class], append(record, make([]byte, procedureBytes-len(record))...)...)
	}
}

// Nearest is the procedure in ATT&CK that is most like a text.
type Nearest struct {
	// STIXID is the relationship's, and User the ATT&CK id of the group, software or campaign.
	STIXID, User, Technique string
}

// NearestProcedure looks among those of a technique and its sub-techniques for the one that shares the
// rarest words with a text. It finds none only if ATT&CK records none.
func (m *Model) NearestProcedure(label *Label, text string) (nearest Nearest, found bool) {
	// A slot holds one stem of the text. The few that collide cost a little precision.
	var slots [1024]struct {
		stem   uint16
		weight uint16
	}
	for word := range syntax.Words(text) {
		stem := syntax.StemOf(word)
		slot, rarity := &slots[int(short(stem))%len(slots)], m.ngrams.Rarity(stem)
		slot.stem, slot.weight = short(stem), uint16(rarity*rarity)
	}
	first, most, best := m.classes[label.ID], -1, []byte(nil)
	for class := first; class == first || class < len(m.parents) && m.parents[class] == first; class++ {
		for record := range slices.Chunk(m.procedures[class], procedureBytes) {
			shared := 0
			for stems := record[procedureBytes-2*procedureStems:]; len(stems) >= 2; stems = stems[2:] {
				if stem := binary.LittleEndian.Uint16(stems); slots[int(stem)%len(slots)].stem == stem {
					shared += int(slots[int(stem)%len(slots)].weight)
				}
			}
			if shared > most {
				most, best, nearest.Technique = shared, record, m.Labels[class-1].ID
			}
		}
	}
	if best != nil {
		nearest.STIXID, nearest.User = "relationship--"+uuid.UUID(best).String(), string(best[len(uuid.UUID{}):][:userBytes])
	}
	return nearest, best != nil
}
