package scan

import (
	"strings"
	"sync"
)

// cue is what a nearby word says about a dotted string.
type cue uint8

const (
	cueHost cue = iota + 1
	cueFile
	cueVersion
	cueCode
)

// ending is a set of the things that the last label of a name can be.
type ending uint8

const (
	// safeTLD is so seldom anything else that the name needs no other sign.
	safeTLD ending = 1 << iota
	// commonTLD is much used for hosts but is also a word or a member in code.
	commonTLD
	// privateTLD is outside the public suffix list.
	privateTLD
	extension
	// rareExtension is a top-level domain that is a file's extension only where the text says so.
	rareExtension
	// member is a top-level domain that is far more often a name in code.
	member
	// onlyExtension is an extension that is no top-level domain.
	onlyExtension
)

type vocabulary struct {
	cues    map[string]cue
	endings map[string]ending
	// codeWords start member accesses, and threatWords antivirus names.
	codeWords, threatWords, packageRoots, products map[string]bool
	// commands take a file as their argument, and shortWords are also countries' domains.
	commands, shortWords      map[string]bool
	unixRoots, schemes, hives map[string]string
}

// words is built on first use, since every plugin process runs this package's initialisers.
var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{cues: map[string]cue{}, endings: map[string]ending{}}
	for meaning, list := range map[cue]string{
		cueHost: `domain domains subdomain subdomains host hosts hostname hostnames hosted site sites website websites server servers
			c2 c2s cnc dns fqdn url urls ip ips address addresses resolves resolved resolving registered contacts contacted contacting
			connects connect connected connecting connection connections beacons beacon beaconing communicates redirects redirected
			visit visited traffic query queries lookup lookups nslookup ping sinkholed gateway proxy resolver src dst sni`,
		cueFile: `file files filename filenames named attachment attachments attached archive archives script scripts library libraries
			binary executable document source modules drops dropped saves saved writes written extracts unzip runs ran executes executed python
			python3 bash perl chmod module payload`,
		cueVersion: `version versions ver v build builds release releases firmware revision rev patch hotfix section sections chapter
			figure clause paragraph appendix oid cis upgrade upgraded fixed patched prior before kernel table control requirement rule step item article`,
		cueCode: `namespace namespaces import imports class method function property variable package calls field attribute object`,
	} {
		for word := range strings.FieldsSeq(list) {
			v.cues[word] = meaning
		}
	}
	for meaning, list := range map[ending]string{
		safeTLD: `com net org edu gov mil biz xyz icu cyou cfd sbs onion ru su cn uk de fr jp kr br ua ir tw hk vn tk ga cf gq pw eu nl kz`,
		commonTLD: `info top site online club shop store live tech space website fun vip work cloud app dev pro mobi asia buzz monster
			life world today digital lol bond quest win bid ltd news press email link click services support network`,
		rareExtension: `tf app pm cc in am ac mk ml ai do st cl gs mm sc vc`,
		member: `target data map read open next call search style java prod save play run name new now select show date host id help
			total stream report review download page table menu book channel group center foo bar top here how you off rest post
			properties int global security software tools box phone docs drive dot free fast final active android chrome office
			windows google microsoft apple auto author best buy case cool day direct exchange fail family game games green hot
			like link media mobile place plus red safe secure shell storage systems team technology video watch zone camera`,
		privateTLD: `onion bit i2p bazar example test invalid localhost local internal lan corp`,
		extension: `exe dll sys scr cpl ocx drv efi msi msp msix appx bat cmd ps1 psm1 psd1 vbs vbe vba js jse wsf wsh hta lnk pif reg inf
			chm msc sct xll wll iqy jar class apk dex ipa dmg pkg deb rpm elf so ko dylib bin dat tmp sh py pyc pyd pyw pl rb lua php
			asp aspx ashx jsp jspx war cgi doc docx docm dot dotm dotx xls xlsx xlsm xlsb xlam xla ppt pptx pptm ppsx ppam pps rtf pdf
			odt ods hwp hwpx one pub txt csv log ini cfg conf config json xml yml yaml toml htm html mht svg swf zip rar 7z gz tgz tar
			bz2 xz cab iso img vhd vhdx vmdk ace arj lzh jpg jpeg png gif bmp ico mp3 mp4 avi mov wav eml msg pst db sqlite sql dmp pdb
			bak plist scpt au3 a3x ahk crx xpi pem pfx crt pcap md rs ps cpp cs enc rdp ics`,
	} {
		for word := range strings.FieldsSeq(list) {
			v.endings[word] |= meaning
		}
	}
	for word, meaning := range v.endings {
		if meaning == extension && !isListedTLD(word) {
			v.endings[word] |= onlyExtension
		}
	}
	v.codeWords = set(`this self window document console navigator location process os sys subprocess logging logger log socket
		system microsoft wscript user users request req response res resp data result item obj object event e err error config cfg
		args options params file path url client server host session ctx context element node json string str array math date time
		datetime thread threading app application module exports form model message msg task source destination target parent
		shell http net db row entry record base64 re random requests page screen browser device account service job dns`)
	v.threatWords = set(`trojan backdoor worm virus exploit ransom downloader dropper adware riskware hacktool rootkit spyware heur
		win32 win64 w32 w64 w97m x97m msil osx trojanspy trojware infostealer packed generic troj bkdr mal pua win`)
	v.packageRoots = set(`com org net android androidx java javax sun kotlin`)
	v.products = set(`asp.net vb.net ado.net dot.net c.net ml.net json.net paint.net node.js vue.js react.js next.js angular.js
		express.js nuxt.js d3.js three.js electron.js socket.io command.com chcp.com more.com tree.com mode.com format.com`)
	v.commands = set(`sh bash python python3 perl del rm copy cp start type cat wscript cscript rundll32 regsvr32 powershell`)
	v.shortWords = set(`id is to in it at as be by do me my no am an`)
	v.unixRoots = pairs(`bin boot data dev etc home lib lib64 media mnt opt private proc root run sbin sdcard srv storage sys
		system tmp usr var applications library users volumes`)
	v.schemes = pairs(`http https ftp ftps sftp tftp ws wss tcp udp tls ssl ldap ldaps rmi dns smb ssh irc socks socks4 socks5
		stratum+tcp stratum+ssl hxxp=http hxxps=https hxtp=http hxtps=https htxp=http htxps=https hxp=http hxps=https hxxxp=http
		hxxxps=https hxxx=http hxxxs=https httx=http httxs=https hxxs=https hxxt=http meow=http meows=https fxp=ftp fxps=ftps
		fxxp=ftp sfxp=sftp wxs=ws wxss=wss`)
	v.hives = pairs(`hklm=HKEY_LOCAL_MACHINE hkcu=HKEY_CURRENT_USER hkcr=HKEY_CLASSES_ROOT hku=HKEY_USERS hkcc=HKEY_CURRENT_CONFIG
		HKEY_LOCAL_MACHINE HKEY_CURRENT_USER HKEY_CLASSES_ROOT HKEY_USERS HKEY_CURRENT_CONFIG`)
	return v
})

func set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}

// pairs reads spelling=meaning entries. A bare entry means itself.
func pairs(list string) map[string]string {
	table := map[string]string{}
	for entry := range strings.FieldsSeq(list) {
		spelling, meaning, differs := strings.Cut(entry, "=")
		if !differs {
			meaning = spelling
		}
		table[strings.ToLower(spelling)] = meaning
	}
	return table
}

// previousWord returns the last word before i in the same sentence and line, and where it starts.
func (s *scanner) previousWord(i int) (string, int) {
	const maxGap, maxWord = 6, 32
	end := i
	for ; !s.is(end-1, alphanumeric); end-- {
		if end == 0 || i-end >= maxGap || s.text[end-1] == '\n' {
			return "", i
		}
	}
	start := end
	for s.is(start-1, alphanumeric) && end-start < maxWord {
		start--
	}
	if word := s.text[start:end]; !strings.HasPrefix(s.text[end:i], ". ") || len(word) <= len("ver") {
		return word, start
	}
	return "", i
}

// cueBefore returns what the nearest telling word among the last few says.
func (s *scanner) cueBefore(i, count int) cue {
	for range count {
		word, start := s.previousWord(i)
		if word == "" {
			break
		}
		// A word inside another name, as in files.example.com, says nothing of this one.
		if s.at(start-1) == '.' || s.at(start+len(word)) == '.' && s.is(start+len(word)+1, alphanumeric) {
			break
		}
		if hasSuffixFold(word, "version") {
			return cueVersion
		}
		if meaning := lookupFold(words().cues, word); meaning != 0 {
			return meaning
		}
		i = start
	}
	return 0
}

// cueAfter returns what the word right after i says, as in "the update.zip archive".
func (s *scanner) cueAfter(i int) cue {
	if oneOf(s.at(i), `"'`+"`") {
		i++
	}
	if s.at(i) != ' ' {
		return 0
	}
	end := s.skip(i+1, alphanumeric, 16)
	if s.at(end) == '.' && s.is(end+1, alphanumeric) {
		return 0
	}
	return lookupFold(words().cues, s.text[i+1:end])
}

// cueOfColumn returns what the header above a table cell says.
func (s *scanner) cueOfColumn(i int) cue {
	for word := range strings.FieldsFuncSeq(s.columnHeader(i), func(r rune) bool { return r > 'z' || classes[r]&alphanumeric == 0 }) {
		if meaning := lookupFold(words().cues, word); meaning != 0 {
			return meaning
		}
	}
	return 0
}

// continuesList reports whether only a separator lies between the end of one item and i.
func (s *scanner) continuesList(end, i int) bool {
	if end == 0 || end > i || i-end > 12 {
		return false
	}
	switch strings.Trim(s.text[end:i], " ,;\r\n\t\"'`*-") {
	case "", "and", "or", "to", "through":
		return true
	}
	return false
}
