#include "classifier/starter/render.hpp"

#include <array>

#include <fmt/core.h>
#include <unicode/ucnv.h>

#include "classifier/mail/address.hpp"
#include "classifier/starter/markup.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword::starter {
namespace {

// What mail programs and mailing services add to ham and spam alike.
constexpr std::array<std::string_view, 22> software_headers{
    "X-Mailer: Microsoft Outlook 16.0",
    "X-Mailer: Apple Mail (2.####.###.##)",
    "X-Mailer: PHPMailer 6.#.#",
    "User-Agent: Mozilla Thunderbird",
    "X-Priority: 3",
    "Importance: Normal",
    "Precedence: bulk",
    "Auto-Submitted: auto-generated",
    "X-Auto-Response-Suppress: All",
    "Content-Language: en-US",
    "Accept-Language: en-US",
    "Thread-Index: ^^^^^^^^^^^^",
    "X-MS-Has-Attach:",
    "X-Campaign-Id: ########",
    "X-Entity-ID: ****************",
    "X-Report-Abuse: Please report abuse for this message",
    "X-Complaints-To: abuse",
    "X-CSA-Complaints: complaints",
    "X-SES-Outgoing: 2025.##.##",
    "X-SG-EID: ^^^^^^^^^^^^^^^^",
    "X-Mailgun-Sid: ^^^^^^^^^^^^^^^^",
    "X-Originating-IP: [192.0.2.##]"};

std::string_view older_charset(std::string_view language, Style& style) {
    if (language == "ja") return style.pick({"iso-2022-jp", "shift_jis"});
    if (language == "zh") return style.pick({"gb2312", "gbk", "gb18030", "big5"});
    if (language == "ko") return "euc-kr";
    if (language == "ru" || language == "uk") return style.pick({"koi8-r", "windows-1251"});
    if (language == "pl" || language == "cs") return style.pick({"iso-8859-2", "windows-1250"});
    if (language == "tr") return "iso-8859-9";
    return style.pick({"iso-8859-1", "windows-1252", "iso-8859-15", "us-ascii"});
}

// Empty if the charset lacks one of the characters.
std::string encoded(std::string_view text, std::string_view charset) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer converter(ucnv_open(std::string(charset).c_str(), &status));
    ucnv_setFromUCallBack(converter.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr,
                          nullptr, &status);
    std::string bytes(4 * text.size(), '\0');
    const int length = ucnv_fromAlgorithmic(converter.getAlias(), UCNV_UTF8, bytes.data(),
                                            static_cast<int>(bytes.size()), text.data(),
                                            static_cast<int>(text.size()), &status);
    bytes.resize(status > U_ZERO_ERROR ? 0 : length);
    return bytes;
}

std::string text_part(std::string_view subtype, std::string_view text, const Record& record,
                      Style& style) {
    const std::string_view charset = older_charset(record.language, style);
    const std::string older = style.chance(30) ? encoded(text, charset) : "";
    return fmt::format("Content-Type: text/{0}; charset={1}{2}{1}\n\n{3}\n", subtype,
                       style.pick({"", "\""}), older.empty() ? "utf-8" : charset,
                       older.empty() ? text : older);
}

std::string multipart(std::string_view subtype, const std::vector<std::string>& parts,
                      Style& style) {
    const std::string boundary = style.fill(style.pick(
        {"************************", "----=_Part_######_#########.#############",
         "_----------=_^^^^^^^^^^", "b1_****************", "--==_mimepart_********_********",
         "=_****************", "_000_^^^^^^^^^^^^^^^^_"}));
    std::string out = fmt::format("Content-Type: multipart/{};{}boundary=\"{}\"\n", subtype,
                                  style.pick({" ", "\n "}), boundary);
    for (const std::string& part : parts) out += fmt::format("\n--{}\n{}", boundary, part);
    return out + fmt::format("\n--{}--\n", boundary);
}

std::string content_of(const Record& record, Style& style) {
    std::string content = text_part("plain", as_plain_text(record, style), record, style);
    if (record.is_html) {
        const std::string page = text_part("html", as_html(record, style), record, style);
        content = style.chance(70) ? multipart("alternative", {content, page}, style) : page;
        if (style.chance(10)) content = multipart("related", {content}, style);
    }
    std::vector<std::string> parts{content};
    for (std::string_view names = record.field("Attach"); !names.empty();) {
        parts.push_back(
            fmt::format("Content-Type: application/octet-stream\n"
                        "Content-Disposition: attachment; filename=\"{}\"\n\n",
                        trimmed(take_until(names, ','))));
    }
    return parts.size() > 1 || style.chance(5) ? multipart("mixed", parts, style) : content;
}

std::string headers_of(const Record& record, Style& style) {
    const Address from = parse_address(record.field("From"));
    std::string out;
    const auto add = [&](std::string_view name, std::string_view value) {
        if (!value.empty()) out.append(name).append(": ").append(value) += '\n';
    };
    const auto message_id = [&] {
        const std::string unique = style.fill(
            style.pick({"********-****-****-****-************", "##############.^^^^^^^^^^",
                        "^^.^^.#####.^^^^", "********************************",
                        "#########.####.#############.JavaMail.app", "CA^^**^^**+^^**_^^**=^^**",
                        "################-********-****-000000"}));
        return fmt::format("<{}@{}>", unique, style.chance(50) ? from.domain() : "relay.example");
    };
    for (std::string_view signers = record.field("Signed-By"); !signers.empty();) {
        add("DKIM-Signature", fmt::format("v=1; d={}; s=mail", trimmed(take_until(signers, ','))));
    }
    for (const char* name : {"From", "Subject", "Reply-To"}) add(name, record.field(name));
    add("To", style.pick({"you@home.example", "<you@home.example>", "You <you@home.example>",
                          "\"you@home.example\" <you@home.example>"}));
    add("Date", style.pick({"Tue, 3 Jun 2025 09:30:00 +0000", "Tue, 03 Jun 2025 09:30:00 -0400",
                            "Tue, 3 Jun 2025 09:30:00 +0000 (UTC)", "3 Jun 2025 09:30:00 -0700"}));
    add("Message-ID", message_id());
    if (!record.field("Reply").empty()) add("In-Reply-To", message_id());
    if (record.field("Bulk").find("unsubscribe") != std::string_view::npos) {
        add("List-Unsubscribe", fmt::format("<https://{}/unsubscribe>", from.domain()));
        add("List-Unsubscribe-Post", "List-Unsubscribe=One-Click");
    }
    if (record.field("Bulk").find("feedback") != std::string_view::npos) {
        add("Feedback-ID", style.fill("######:######:mail"));
    }
    add("List-Id", record.field("List"));
    for (const std::string_view header : software_headers) {
        if (style.chance(8)) out += style.fill(header) + '\n';
    }
    return out + "MIME-Version: 1.0\n";
}

}  // namespace

std::string render(const Record& record) {
    Style style(record.body);
    const std::string headers = headers_of(record, style);
    return headers + content_of(record, style);
}

}  // namespace nearword::starter
