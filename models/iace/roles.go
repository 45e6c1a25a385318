package iace

import (
	"slices"

	"github.com/assay-cti/assay/sdk"
)

// role is what a candidate is for. Those from roleVictim on are the ways of being no indicator.
type role int

const (
	roleInfrastructure role = iota
	roleC2
	roleDownload
	rolePhishing
	roleExfiltration
	roleSender
	roleContact
	rolePayload
	roleDroppedFile
	rolePersistence
	roleMarker
	roleVictim
	roleResearcher
	roleReference
	roleLegitimate
	roleExample
	roleNoise
	roleCount
)

var roleNames = [roleCount]string{
	"infrastructure", "c2", "download", "phishing", "exfiltration", "sender", "contact", "payload", "dropped-file", "persistence", "marker",
	"victim", "researcher", "reference", "legitimate", "example", "noise",
}

func (r role) isTrue() bool { return r < roleVictim }

// IsTrueRole reports whether a role is an indicator's.
func IsTrueRole(name string) bool { return slices.Contains(roleNames[:roleVictim], name) }

// family gathers the types that are judged alike.
type family uint32

const (
	noFamily family = iota
	familyAddress
	familyDomain
	familyURL
	familyEmail
	familyHash
	familyFileName
	familyPath
	familyKey
	familyMarker
	familyOffset
	familyCount
)

func familyOf(findingType string) family {
	switch findingType {
	case sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR, sdk.TypeASN, sdk.TypeMAC:
		return familyAddress
	case sdk.TypeDomain:
		return familyDomain
	case sdk.TypeURL:
		return familyURL
	case sdk.TypeEmail:
		return familyEmail
	case sdk.TypeMD5, sdk.TypeSHA1, sdk.TypeSHA256, sdk.TypeSHA512, sdk.TypeSSDeep, sdk.TypeTLSH, sdk.TypeJA3, sdk.TypeJA4,
		sdk.TypeBTC, sdk.TypeETH, sdk.TypeXMR:
		return familyHash
	case sdk.TypeFileName:
		return familyFileName
	case sdk.TypeFilePath:
		return familyPath
	case sdk.TypeRegistryKey:
		return familyKey
	case sdk.TypeMutex, sdk.TypeUserAgent:
		return familyMarker
	case sdk.TypeFileOffset:
		return familyOffset
	}
	return noFamily
}

// IsCandidate reports whether findings of this type are indicator candidates.
func IsCandidate(findingType string) bool { return familyOf(findingType) != noFamily }

func (f family) isNetwork() bool { return f >= familyAddress && f <= familyEmail }

var (
	networkRoles = []role{roleInfrastructure, roleC2, roleDownload, rolePhishing, roleExfiltration, roleSender}
	falseRoles   = []role{roleVictim, roleResearcher, roleReference, roleLegitimate, roleExample, roleNoise}
	trueRoles    = [familyCount][]role{
		familyAddress: networkRoles, familyDomain: networkRoles, familyURL: networkRoles[:5],
		familyEmail: {roleSender, roleContact, roleExfiltration},
		familyHash:  {rolePayload, roleDroppedFile}, familyFileName: {rolePayload, roleDroppedFile, rolePersistence},
		familyPath: {roleDroppedFile, rolePayload, rolePersistence, roleMarker}, familyKey: {rolePersistence, roleMarker},
		familyMarker: {roleMarker}, familyOffset: {rolePayload},
	}
)

func (f family) roles(isTrue bool) []role {
	if isTrue {
		return trueRoles[f]
	}
	return falseRoles
}

// roleName gives the types that no labelled role fits their own.
func roleName(r role, findingType string) string {
	switch {
	case !r.isTrue():
	case isWallet(findingType):
		return "payment"
	case findingType == sdk.TypeJA3 || findingType == sdk.TypeJA4:
		return roleNames[roleMarker]
	}
	return roleNames[r]
}

func isWallet(findingType string) bool {
	return findingType == sdk.TypeBTC || findingType == sdk.TypeETH || findingType == sdk.TypeXMR
}
