#include "classifier/model/learning/starter_words.hpp"

#include "classifier/support/ascii.hpp"

namespace nearword::learning {
namespace {

constexpr std::string_view spam_words = R"(
viagra cialis levitra xanax valium vicodin phentermine tramadol ambien pharmacy pills pill meds
medication medications prescription prescriptions drugs generic erection erectile impotence
enlargement enlarge penis libido potency herbal supplement supplements slimming diet fat pounds
miracle cure remedy aging wrinkles hormone painkillers dosage cbd keto

sex sexy sexual porn xxx nude naked horny erotic adult singles dating hookup webcam teens babes
sluts lonely wives girls ladies flirt hardcore orgasm

casino jackpot lottery lotto sweepstakes prize prizes winner winners winning winnings won win
congratulations lucky bonus bonuses spins poker gambling betting giveaway reward rewards voucher
coupon gift claim redeem selected exclusive

free cash money dollars income earn earning earnings profit profits rich wealth millionaire
million millions fortune guaranteed guarantee risk opportunity mlm commissions payout residual

mortgage mortgages refinance loan loans lender lenders debt debts credit approved preapproved
qualify bankruptcy homeowner homeowners insurance quote quotes rates lowest warranty

investor investors investment invest stocks penny undervalued speculative bitcoin btc crypto
cryptocurrency wallet airdrop forex

beneficiary inheritance kin deceased barrister consignment diplomat funds fund transfer
confidential confidentiality utmost modalities trustworthy foreigner unclaimed compensation
donation widow sum usd sir madam dear beloved kindly remittance

verify verification suspended suspension restricted locked unusual unauthorized expire expired
expires expiring reactivate validate deactivated urgent urgently immediately alert warning
attention hacked

buy cheap cheapest discount discounts discounted bargain sale savings save offer offers deal
deals prices price clearance wholesale affordable promotion promotional promo shipping order
limited hurry instant instantly amazing incredible unbeatable satisfaction obligation trial

replica rolex watches luxury oem cartridges toner diploma diplomas degree seo leads marketing
advertising advertisement bulk targeted traffic

click unsubscribe remove removed removal opt mailings subscriber solicitation discreet secret
secrets proven revolutionary breakthrough
)";

constexpr std::string_view ham_words = R"(
meeting meetings agenda minutes schedule scheduled reschedule conference calendar appointment
discuss discussed discussion draft drafts revised revision comments feedback review reviewed
attached spreadsheet slides presentation memo summary notes proposal deadline project team
colleague colleagues manager department committee staff interview candidate resume budget
forecast estimate contract agreement analysis questions question issue issues status fyi cc
forwarded asap

monday tuesday wednesday thursday friday tomorrow yesterday morning afternoon tonight weekend
lunch dinner coffee vacation birthday mom dad kids

thanks thx cheers sorry wrote anyone anybody maybe probably perhaps think thought guess suppose
seems wondering agree actually apparently anyway though although however suggest suggested
suggestion mentioned talked spoke asked let

patch patches bug bugs commit merge branch compile compiler build kernel config configuration
script function error errors log debug version release test tests code library module server
file files directory documentation workaround fix fixed install upstream repository thread

seminar lecture paper thesis professor student students research chapter workshop homework
)";

}  // namespace

std::vector<std::pair<std::string_view, Label>> starter_words() {
    std::vector<std::pair<std::string_view, Label>> words;
    for (auto [text, label] :
         {std::pair{spam_words, Label::spam}, std::pair{ham_words, Label::ham}}) {
        while (!text.empty()) {
            for (std::string_view line = take_line(text); !line.empty();) {
                words.emplace_back(take_until(line, ' '), label);
            }
        }
    }
    return words;
}

}  // namespace nearword::learning
