#include "classifier/mail/shared_domains.hpp"

#include "classifier/text/name_table.hpp"

namespace nearword {
namespace {

// These have a site in many countries.
// clang-format off
constexpr auto international_providers = name_list({
    "aol", "gmx", "hotmail", "live", "lycos", "outlook", "protonmail", "rocketmail", "tiscali",
    "tutanota", "wanadoo", "yahoo", "yandex", "ymail", "zoho", "zohomail",
});
// clang-format on

// clang-format off
constexpr auto provider_sites = name_list({
    "126.com", "139.com", "163.com", "189.cn", "abv.bg", "aim.com", "alice.it", "aliyun.com",
    "arcor.de", "atlas.cz", "att.net", "bbox.fr", "bell.net", "bellsouth.net", "bigpond.com",
    "bigpond.net.au", "bk.ru", "bluewin.ch", "bol.com.br", "btinternet.com", "centrum.cz",
    "centurylink.net", "charter.net", "comcast.net", "cox.net", "daum.net", "disroot.org",
    "docomo.ne.jp", "duck.com", "earthlink.net", "email.com", "email.cz", "email.de", "ezweb.ne.jp",
    "fastmail.com", "fastmail.fm", "foxmail.com", "free.fr", "freemail.hu", "freenet.de",
    "frontier.com", "gmail.com", "googlegroups.com", "googlemail.com", "groups.io", "hanmail.net",
    "hey.com", "hushmail.com", "i.ua", "icloud.com", "iinet.net.au", "inbox.lv", "inbox.ru",
    "interia.pl", "juno.com", "kakao.com", "kpnmail.nl", "laposte.net", "libero.it", "list.ru",
    "mac.com", "mail.com", "mail.de", "mail.ee", "mail.ru", "mailbox.org", "mailfence.com",
    "me.com", "msn.com", "mynet.com", "nate.com", "naver.com", "netzero.net", "neuf.fr",
    "nifty.com", "ntlworld.com", "o2.pl", "onet.pl", "online.de", "online.no", "op.pl",
    "optonline.net", "optusnet.com.au", "orange.fr", "planet.nl", "pm.me", "pobox.com", "posteo.de",
    "posteo.net", "proton.me", "qq.com", "rambler.ru", "rediffmail.com", "riseup.net", "rogers.com",
    "rr.com", "runbox.com", "sapo.pt", "sbcglobal.net", "seznam.cz", "sfr.fr", "shaw.ca", "sina.cn",
    "sina.com", "sky.com", "skynet.be", "softbank.ne.jp", "sohu.com", "sympatico.ca", "t-online.de",
    "talktalk.net", "telenet.be", "telia.com", "telus.net", "terra.com.br", "tin.it", "tuta.com",
    "tuta.io", "ukr.net", "uol.com.br", "usa.com", "verizon.net", "videotron.ca", "virgilio.it",
    "virginmedia.com", "vodafonemail.de", "walla.co.il", "web.de", "windstream.net", "wp.pl",
    "xs4all.nl", "xtra.co.nz", "ya.ru", "yeah.net", "ziggo.nl",
});
// clang-format on

}  // namespace

bool is_shared_domain(std::string_view site) {
    return provider_sites.has(site) || international_providers.has(site.substr(0, site.find('.')));
}

}  // namespace nearword
