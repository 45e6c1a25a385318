// Command derive writes the table of known hosts from a folder of MISP warning lists.
//
//	go run ./models/known/derive FOLDER > models/known/hosts.tsv
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/assay-cti/assay/plugins/scorer/context/warninglist"
)

// sources names the lists to use and the class of their hosts. A later list overrides an earlier one.
var sources = [][2]string{
	{"tranco10k", "busy"}, {"cloudflare-top10k", "busy"}, {"bank-website", "busy"},
	{"majestic_million", "popular"},
	{"microsoft", "vendor"}, {"google", "vendor"}, {"microsoft-win10-connection-endpoints", "vendor"}, {"crl-hostname", "vendor"},
	{"security-provider-blogpost", "security"}, {"automated-malware-analysis", "security"},
	{"whats-my-ip", "service"}, {"captive-portals", "service"},
	{"url-shortener", "platform"}, {"public-ipfs-gateways", "platform"}, {"lots-project", "platform"},
}

// morePlatforms are mail providers and file or request relays that the lists lack, and that reports often name.
var morePlatforms = strings.Fields(`gmail.com outlook.com hotmail.com yahoo.com protonmail.com proton.me tutanota.com tuta.io mail.ru
	yandex.ru ukr.net qq.com 163.com aol.com gmx.com gmx.net cock.li onionmail.org t.me webhook.site ibb.co imgur.com catbox.moe
	file.io dropboxusercontent.com dropboxapi.com githubusercontent.com discordapp.com steamcommunity.com x.com medium.com`)

// moreShared hand out subdomains, and are missing from the lists of those that do.
var moreShared = strings.Fields(`firebaseio.com firebasedatabase.app frge.io wuaze.com rf.gd infinityfreeapp.com 000webhostapp.com pipedream.net
	ngrok.io ngrok-free.app trycloudflare.com serveo.net portmap.io portmap.host ply.gg devtunnels.ms oast.fun oast.pro interact.sh dnslog.cn`)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: derive FOLDER")
	}
	classes := map[string]string{}
	for _, source := range sources {
		for _, entry := range entries(source[0]) {
			host, wildcard := strings.CutPrefix(entry, ".")
			if classes[host] = source[1]; wildcard && source[1] == "platform" {
				classes[host] = "shared"
			}
		}
	}
	// Dynamic DNS matters only where it would otherwise pass for a known site.
	for _, entry := range entries("dynamic-dns") {
		if host := strings.TrimPrefix(entry, "."); classes[host] != "" {
			classes[host] = "shared"
		}
	}
	for _, host := range morePlatforms {
		classes[host] = "platform"
	}
	for _, host := range moreShared {
		classes[host] = "shared"
	}
	for _, host := range slices.Sorted(maps.Keys(classes)) {
		if strings.Contains(host, ".") && !strings.ContainsAny(host, "/*: ") {
			fmt.Printf("%s\t%s\n", host, classes[host])
		}
	}
}

func entries(name string) []string {
	file, err := warninglist.Read(os.Args[1] + "/" + name + ".json.gz")
	if err != nil {
		log.Fatal(err)
	}
	for i, entry := range file.Entries {
		file.Entries[i] = strings.ToLower(strings.TrimRight(entry, "./"))
	}
	return file.Entries
}
