package known

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/assay-cti/assay/sdk"
)

var trivialHashes = sync.OnceValue(func() map[string]bool {
	hashes := map[string]bool{}
	for _, content := range [][]byte{nil, {0}, []byte("\n"), []byte("\r\n"), []byte(" "), []byte("0"), []byte("1"), make([]byte, 1024)} {
		for _, sum := range []any{md5.Sum(content), sha1.Sum(content), sha256.Sum256(content), sha512.Sum512(content)} {
			hashes[fmt.Sprintf("%x", sum)] = true
		}
	}
	return hashes
})

// IsTrivialHash reports whether a hash is that of an empty or blank file.
func IsTrivialHash(hash string) bool { return trivialHashes()[hash] }

// stockNames holds, in lower case and without spaces, names that every system has. Programs stand without ".exe".
var stockNames = sync.OnceValue(func() map[string]bool {
	const (
		programs = `cmd powershell pwsh powershell_ise rundll32 regsvr32 mshta wscript cscript svchost explorer lsass winlogon services csrss
			smss wininit conhost dllhost taskhost taskhostw taskmgr taskkill tasklist schtasks at sc net net1 netsh netstat nltest reg regedit
			wmic wmiprvse certutil bitsadmin msiexec msbuild installutil regasm regsvcs csc vbc cmstp vssadmin wbadmin bcdedit wevtutil whoami
			ipconfig systeminfo ping nslookup notepad calc mspaint control mmc mstsc spoolsv userinit werfault wermgr ctfmon dwm eventvwr
			fodhelper forfiles findstr attrib icacls takeown xcopy robocopy expand makecab curl tar ftp ssh winword excel powerpnt outlook
			onenote eqnedt32 iexplore msedge chrome firefox opera brave acrord32 java javaw python pythonw node w3wp sqlservr msmpeng ntoskrnl
			ntdsutil dsquery arp route query quser shutdown timeout winrar 7z rar onedrive searchindexer runtimebroker wuauclt msdt hh`
		libraries = `kernel32 kernelbase ntdll user32 advapi32 ws2_32 wininet winhttp shell32 shlwapi ole32 oleaut32 gdi32 crypt32 bcrypt msvcrt
			urlmon amsi comsvcs psapi netapi32 iphlpapi dnsapi rpcrt4 secur32 mscoree clr mshtml scrobj wtsapi32 userenv dbghelp mpr nss3 sqlite3`
		files = `index.php index.html index.htm login.php default.aspx readme.txt readme.md robots.txt favicon.ico desktop.ini thumbs.db ntuser.dat
			ntds.dit autorun.inf boot.ini win.ini web.config config.json package.json manifest.json setup.py __init__.py info.plist classes.dex
			androidmanifest.xml logins.json key3.db key4.db cookies.sqlite wallet.dat normal.dotm document.xml pagefile.sys jquery.js`
		parts = `windows system32 syswow64 system sysnative drivers etc hosts temp tmp tasks users public default allusers programdata programfiles
			programfiles(x86) commonfiles appdata local locallow roaming applicationdata localsettings desktop documents downloads music pictures
			videos microsoft startmenu programs startup recent fonts wbem windowspowershell v1.0 microsoft.net framework framework64
			documentsandsettings $recycle.bin config sam security google userdata logindata localstate cookies mozilla profiles office
			bin sbin usr var lib lib64 dev shm null zero urandom random proc self exe cpuinfo meminfo run log opt home root share env sh bash
			zsh passwd shadow group sudoers crontab cron cron.d spool rc.local init.d systemd resolv.conf os-release .ssh authorized_keys
			agetty mingetty auditd sshd rsyslogd crond udevd dash wget perl chmod known_hosts .bashrc .bash_history .profile library launchagents launchdaemons applicationsupport applications private caches shared
			software wow6432node currentversion windowsnt runonce runservices winlogon policies currentcontrolset controlset001 classes clsid
			internetsettings internetexplorer main windowsdefender uninstall environment lsa sessionmanager terminalserver cryptography
			machineguid imagefileexecutionoptions shellfolders usershellfolders advanced hardware description controlpanel international shell`
	)
	names := map[string]bool{}
	for suffix, list := range map[string]string{".exe": programs, ".dll": libraries, "": files + " " + parts + " " + programs} {
		for name := range strings.FieldsSeq(list) {
			names[name+suffix] = true
		}
	}
	return names
})

// IsStock reports whether a name, path, key or user agent would match on a clean machine.
func IsStock(findingType, value string) bool {
	if findingType == sdk.TypeUserAgent {
		return isBrowser(value)
	}
	parts := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(value, " ", "")), func(r rune) bool { return r == '\\' || r == '/' })
	if len(parts) == 0 {
		return false
	}
	isFolder := strings.HasSuffix(value, `\`) || strings.HasSuffix(value, "/")
	for i, part := range parts {
		isRoot := i == 0 && (strings.HasSuffix(part, ":") || strings.HasPrefix(part, "hkey_") || strings.ContainsAny(part[:1], "$~"))
		isUser := i > 0 && (parts[i-1] == "users" || parts[i-1] == "home") && !strings.Contains(part, ".")
		// What is under a Run key was put there by some program, whatever it is called.
		isAutorun := i > 0 && findingType == sdk.TypeRegistryKey && strings.HasPrefix(parts[i-1], "run")
		isListed := stockNames()[part] || isFolder && ordinaryNames()[part]
		if (!isListed || isAutorun) && !isRoot && !isUser && !IsPlaceholder(part) || findingType == sdk.TypeFileName && !isListed {
			return false
		}
	}
	// A system program's name anywhere but in its own folder is a disguise.
	last := parts[len(parts)-1]
	if len(parts) == 1 || !strings.HasSuffix(last, ".exe") && !strings.HasSuffix(last, ".dll") {
		return true
	}
	switch folder := parts[len(parts)-2]; folder {
	case "system32", "syswow64", "sysnative", "%system%", "wbem", "v1.0", "framework", "framework64", "office", "internetexplorer", "windowsdefender":
		return true
	case "windows", "%windir%", "%systemroot%":
		return slices.Contains([]string{"explorer.exe", "notepad.exe", "regedit.exe", "hh.exe"}, last)
	}
	return false
}

// IsPlaceholder reports whether a part of a path stands wholly for something else: %TEMP%, <user>, [random] or {GUID}.
func IsPlaceholder(part string) bool {
	if len(part) < 3 || !slices.Contains([]string{"%%", "<>", "[]", "{}"}, part[:1]+part[len(part)-1:]) {
		return false
	}
	return part[0] != '{' || uuid.Validate(part) != nil
}

// IsGenericName reports whether a file's name is one that any program might choose.
func IsGenericName(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	stem = strings.TrimRight(stem, "0123456789")
	return len(stem) <= 1 && len(name) <= len("a.exe") || slices.Contains(genericStems, stem)
}

var genericStems = strings.Fields(`setup install installer uninstall update updater launcher app main index client server service run start test temp tmp
	file data document doc config settings log image readme new output`)

//go:embed ordinary.txt
var ordinaryTable string

var ordinaryNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(ordinaryTable) {
		for name := range strings.FieldsSeq(line) {
			if line[0] != '#' {
				names[name] = true
			}
		}
	}
	return names
})

// IsOrdinary reports whether a file's name, or one part of a path or key, is known from legitimate software.
func IsOrdinary(part string) bool {
	part = strings.ToLower(strings.ReplaceAll(part, " ", ""))
	return ordinaryNames()[part] || stockNames()[part]
}

var commonProducts = []string{
	"Mozilla", "AppleWebKit", "Chrome", "Safari", "Gecko", "Firefox", "Edg", "Edge", "OPR", "Version", "Mobile", "like",
	"curl", "Wget", "python-requests", "Go-http-client",
}

var platformWords = strings.Fields(`compatible MSIE Windows Trident .NET CLR Media Center InfoPath Touch Macintosh Intel Mac Linux Ubuntu Fedora CrOS
	Android Mobile Tablet Pixel Build iPhone iPad CPU like KHTML Gecko`)

// isBrowser reports whether a user agent names only the products that common browsers and tools do.
func isBrowser(agent string) bool {
	depth := 0
	for token := range strings.FieldsSeq(agent) {
		inComment := depth > 0 || token[0] == '('
		depth += strings.Count(token, "(") - strings.Count(token, ")")
		product, _, _ := strings.Cut(token, "/")
		if !inComment && !slices.Contains(commonProducts, product) {
			return false
		}
		// Versions and phones' model numbers have digits.
		if word := strings.Trim(product, "();,"); inComment && len(word) > 2 && !strings.ContainsAny(word, "0123456789-") && !slices.Contains(platformWords, word) {
			return false
		}
	}
	return true
}
