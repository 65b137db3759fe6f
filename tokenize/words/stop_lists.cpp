// Function words, written for this project and in folded form. A word that can name a topic
// ("system", "computer") does not belong here.
#include <array>

#include "tokenize/words/stop_words.hpp"

namespace lexatlas {
namespace {

// clang-format off
constexpr auto lists = std::to_array<StopList>({
    {.code = "en", .words =
     "a about above across after again against ago ain't all almost along already also although "
     "always am among an and another any anybody anyone anything anyway are aren't around as at "
     "be became because become been before behind being below between both but by came can can't "
     "cannot come could couldn't did didn't do does doesn't doing don't done down during each eg "
     "either else enough etc even ever every everyone everything few for from further get gets "
     "getting go goes going got had hadn't has hasn't have haven't having he he'd he'll he's her "
     "here here's hers herself him himself his how however i i'd i'll i'm i've ie if in indeed "
     "instead into is isn't it it'll it's its itself just least less let let's like many may "
     "maybe me might more most much must my myself neither never no nobody none nor not nothing "
     "now of off often on once one only onto or other others otherwise our ours ourselves out "
     "over own per perhaps please quite rather really s said same say says seem seems several "
     "shall she she'd she'll she's should shouldn't since so some somebody someone something "
     "sometimes still such t than that that's the their theirs them themselves then there "
     "there's therefore these they they'd they'll they're they've this those though through thus "
     "to too toward towards under unless until up upon us very via was wasn't we we'd we'll "
     "we're we've well went were weren't what what's whatever when where whether which while who "
     "who's whom whose why will with within without won't would wouldn't yes yet you you'd "
     "you'll you're you've your yours yourself"},
    {.code = "de", .words =
     "ab aber alle allem allen aller alles als also am an andere anderen auch auf aus bei beim "
     "bereits bin bis bist da dabei dafür damit dann darauf das dass dazu dein deine dem den "
     "denen denn der deren des dessen dich die dies diese diesem diesen dieser dieses dir doch "
     "dort du durch ein eine einem einen einer eines er es etwa etwas euch für gegen gewesen "
     "gibt habe haben hat hatte hatten hier ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im "
     "immer in ins ist ja jede jedem jeden jeder jedoch jetzt kann kein keine keinen können "
     "konnte man mehr mein meine meinem meinen mich mir mit muss müssen nach nicht nichts noch "
     "nun nur ob oder ohne schon sehr sei sein seine seinem seinen seiner seit selbst sich sie "
     "sind so soll sollen sollte sondern sowie über um und uns unser unsere unter viel viele vom "
     "von vor während war waren warum was weil welche welcher wenn wer werden wie wieder will "
     "wir wird wo worden wurde wurden würde zu zum zur zwischen"},
    {.code = "fr", .words =
     "a à afin ai ainsi alors après as au aussi autre autres aux avaient avait avant avec avez "
     "avoir avons bien c'est c'était ça car ce cela celle celles celui ces cet cette ceux chaque "
     "chez comme comment contre d'un d'une dans de déjà depuis des donc dont du elle elles en "
     "encore entre es est et étaient était été êtes être eu eux fait faire ici il ils j'ai je "
     "jusqu'à l'on la le les leur leurs lors lorsque lui ma mais me même mes moi moins mon n'a "
     "n'est ne ni non nos notre nous on ont ou où par parce pas pendant peu peut plus pour "
     "pourquoi puis qu'elle qu'il qu'ils qu'on quand que quel quelle quelques qui rien s'est "
     "s'il sa sans se selon sera ses si soit sommes son sont sous suis sur ta te tes toi ton "
     "toujours tous tout toute toutes très tu un une vers vos votre vous y "
     "c' d' j' jusqu' l' lorsqu' m' n' puisqu' qu' quelqu' quoiqu' s' t'"},
    {.code = "es", .words =
     "a ahora al algo algunas algunos ante antes aquí así aunque bien cada como cómo con contra "
     "cual cuando de del desde después donde dos durante e el él ella ellas ellos en entre era "
     "eran es esa esas ese eso esos esta está estaba están estar estas este esto estos estoy fue "
     "fueron ha había han hace hacia hasta hay he hemos la las le les lo los más me mi mí "
     "mientras mis misma mismo mucho muchos muy nada ni no nos nosotros nuestra nuestro o otra "
     "otras otro otros para pero poco por porque puede pueden pues que qué quien se sea según "
     "ser será si sí sido sin sino sobre solo sólo son soy su sus también tan tanto te tengo "
     "tiene tienen toda todas todo todos tras tu tú tus un una unas uno unos usted y ya yo"},
    {.code = "it", .words =
     "a abbiamo ad agli ai al alla alle allo altra altre altri altro anche ancora "
     "avere aveva c'è che chi ci ciò come con contro cosa così cui da dai dal dalla dalle degli "
     "dei del della delle dello di dopo dove due e è ed era erano essere fa fino fra già gli ha "
     "hai hanno ho i il in io la le lei lo loro lui ma mai me mentre mi mia mio molto ne negli "
     "nei nel nella nelle noi non nostra nostro o ogni ora per perché però più poi può qua quale "
     "quali quando quanto quella quelle quelli quello questa queste questi questo qui sarà se "
     "sei sempre senza si sia siamo solo sono stata stati stato su sua sue sui sul sulla suo "
     "suoi te ti tra tu tua tuo tutte tutti tutto un una uno vi voi "
     "all' anch' c' coll' com' cos' d' dall' dell' dov' l' m' n' nell' nessun' quell' quest' s' "
     "senz' sull' t' tutt' un' v'"},
    {.code = "pt", .words =
     "a à agora ainda antes ao aos após aquela aquele aqui as às assim até bem cada com como "
     "contra da das de dela dele deles depois desde dessa desse desta deste do dos e é ela elas "
     "ele eles em entre era eram essa essas esse esses esta está estão estar estas estava este "
     "estes estou eu foi foram há isso isto já lhe mais mas me mesma mesmo meu meus minha muito "
     "muitos na não nas nem nesta neste no nos nós nossa nosso num numa o onde os ou outra "
     "outras outro outros para pela pelas pelo pelos pode podem pois por porque qual quando que "
     "quem são se seja sem ser será seu seus sido só sobre sou sua suas também te tem têm tenho "
     "ter teu tinha toda todas todo todos tu tudo um uma umas uns vai você vocês"},
    {.code = "nl", .words =
     "aan al alle alleen alles als altijd andere ben bij daar dan dat de deze die dit doen door "
     "dus echter een eens en er even gaan gaat geen geweest haar had hadden heb hebben heeft "
     "heel hem hen het hier hij hoe hun iemand iets ik in is ja je jij jouw jullie kan kon "
     "kunnen maar me meer men met mij mijn moet moeten na naar niet niets nog nu of om omdat "
     "onder ons onze ook op over sinds te tegen tijdens toch toen tot tussen u uit uw van veel "
     "volgens voor waar waarom want waren was wat we weer wel welke werd werden wie wij wil "
     "worden wordt zal ze zeer zelf zich zij zijn zo zoals zonder zou zullen"},
    {.code = "sv", .words =
     "alla allt andra att av bara bli blev blir de dem den denna deras dess dessa det detta dig "
     "din du där då efter ej eller en enligt er ett från får för genom ha hade han hans har "
     "henne hennes hon honom hos hur här i icke in ingen inom inte jag ju kan kommer kunde man "
     "med mellan men mer mig min mina mitt mot mycket måste ni nu när någon något några och "
     "också om oss på redan samma sedan sig sin sina sitt ska skulle som så till under upp ut "
     "utan vad var vara varför varit varje vem vi vid vilka vilken vilket vill vår våra än är "
     "även åt över"},
    {.code = "pl", .words =
     "a aby ale ani aż bardzo bez bo by być był była było były będzie ci co czy dla do gdy gdzie "
     "go i ich im ja jak jaki jako je jednak jego jej jest jestem jeszcze jeśli już kiedy kto "
     "która które którego której który których którzy lub ma mają mam mi mnie może można mu my "
     "mój na nad nam nas nawet nic nich nie niej nim niż o od on ona one oni ono oraz po pod "
     "podczas ponieważ przed przez przy się sobie swoje są ta tak takie także tam te tego tej "
     "ten też to tu ty tych tylko tym u w we więc wszystko wy z za ze został została że żeby"},
    {.code = "tr", .words =
     "acaba ama ancak artık bana bazı belki ben beni benim beri bile bir biraz biri birçok biz "
     "bize bizim bu buna bunlar bunu bunun burada böyle da daha de değil diye diğer en eğer "
     "fakat gibi göre hem hep her hiç ile ilgili ise için içinde kadar karşı kendi ki kim mi mu "
     "mü mı nasıl ne neden o olan olarak oldu olduğu olduğunu olmak olsun olur ona onlar onu "
     "onun sadece sen senin siz sizin sonra tarafından tüm var ve veya ya yani yine yok zaten "
     "çok çünkü önce öyle üzere şey şimdi şu"},
    {.code = "id", .words =
     "ada adalah agar akan aku anda antara apa atas atau bagi bahwa banyak baru beberapa belum "
     "bisa bukan dalam dan dapat dari dengan di dia hanya harus hingga ia ingin ini itu jadi "
     "jika juga kalau kami kamu karena ke kemudian kepada ketika kita lagi lain lalu lebih maka "
     "masih melalui menjadi mereka merupakan namun oleh pada para pun saat saja sampai sangat "
     "saya sebagai sebelum sebuah secara sedang sehingga sejak selama semua seperti serta "
     "setelah setiap sudah tak tanpa tapi telah tentang terhadap tersebut tetapi tidak untuk "
     "yaitu yang"},
    {.code = "ru", .words =
     "а без более больше будет будут бы был была были было быть в вам вас ведь весь во вот все "
     "всего всех всё вы где да даже для до его ее её ей ему если есть еще ещё же за здесь и из "
     "или им их к как какой когда которая которого которой которые который которых кто ли лишь "
     "между меня мне много может можно мой мы на над надо нам нас не него нее ней нет ни них но "
     "ну о об один однако он она они оно от очень перед по под после потом потому почему при про "
     "с сам своей своих свой свою себе себя сейчас со так также такой там тебя тем теперь то "
     "тогда того тоже только том тот тут ты у уже хотя чем через что чтобы эта эти этих это "
     "этого этой этом этот эту я"},
    {.code = "ar", .words =
     "أكثر أما أن أنا أنت أنه أنها أو أي أيضا إذا إلا إلى إن إنه الآن التي الذي الذين الى ان انه "
     "او بأن بعد بعض بل به بها بين تكون تلك تم ثم حتى حول حيث خلال دون ذلك ضد على عليه عليها عن "
     "عند عندما غير فإن فقد فقط في فيما فيه فيها قبل قد كان كانت كذلك كل كما كيف لا لدى لقد لكن "
     "لم لن له لها لهم ليس ما ماذا مثل مع من منذ منه منها نحن هذا هذه هل هم هنا هناك هو هي و وأن "
     "وفي وقد وكان ولا ولكن ومن وهو وهي يكون يمكن"},
    {.code = "hi", .words =
     "अगर अपना अपनी अपने अब आप इन इस इसके इसमें इसे उन उनका उनकी उनके उन्हें उन्होंने उस उसकी "
     "उसके उसे एक एवं ऐसा ऐसे और कई कर करता करते करना करने कहा का कि किया किसी की कुछ के को कोई "
     "क्या क्यों गई गए गया जब जा जाता जाती जाने जिस जैसे जो तक तथा तरह तो था थी थे दिया द्वारा न "
     "नहीं ने पर पहले फिर बहुत बाद भी मुझे में मेरा मेरे मैं यदि यह यहां या ये रहा रही रहे लिए "
     "लेकिन वह वाले वे सकता सकते सब सभी साथ से हम ही हुआ हुई हुए हूं है हैं हो होता होती होने"},
    {.code = "zh", .words =
     "一 一个 一些 一样 上 下 不 不会 不是 不能 与 且 个 中 为 为了 为什么 之 之后 也 了 "
     "于 什么 从 他 他们 以 以及 们 会 但 但是 你 你们 個 其 其中 其他 再 到 却 又 及 只 "
     "可 可以 可能 同时 后 向 吗 吧 呢 和 啊 因 因为 在 地 多 她 如 如何 如果 它 对 对于 "
     "将 就 就是 已 已经 并 应该 当 很 得 怎么 我 我们 我們 或 或者 所 所以 才 把 是 更 "
     "最 會 有 来 没 没有 為 然后 由 由于 的 目前 着 等 给 而 而且 能 自己 與 虽然 被 要 "
     "让 该 说 过 还 还是 这 这个 这些 这样 這 通过 那 那么 都"},
    {.code = "ja", .words =
     "あっ あり ある い いう いた いる う お おり か から が けど こと この これ ご さ され "
     "さらに し しかし した して しま じゃ す する ず せ そう そして その それ た ため たり "
     "だ だけ だっ っ って つ て てい で でき できる でしょう です では でも と という として "
     "とも な ない なか なく なっ など なら なり なる に において について によって により "
     "による ね の ので のは は ば へ ほど ま ました ます ません また まで も もの や よ "
     "よう より ら られ る れ れる わ を ん 私"},
    {.code = "th", .words =
     "ก็ กว่า กัน กับ การ ขณะ ของ ขึ้น เขา เข้า ครับ ความ ค่ะ คือ คุณ เคย จน จะ จาก จึง ฉัน เช่น "
     "ซึ่ง โดย ได้ ด้วย ต่อ ต้อง ตั้งแต่ ตาม แต่ ถ้า ถึง ถูก ทั้ง ทาง ที่ ทุก นะ นั้น นี้ ใน บาง "
     "แบบ เป็น ไป ผม เพราะ เพื่อ มา มาก มี เมื่อ ไม่ ยัง ระหว่าง เรา ลง เลย แล้ว และ ว่า ไว้ "
     "หรือ หลัง หลาย หาก ให้ อยู่ อย่าง ออก อะไร อาจ อีก เอง"},
});
// clang-format on

}  // namespace

std::span<const StopList> stop_lists() {
    return lists;
}

}  // namespace lexatlas
