"""What walls say, in lower case and in the main languages."""


def _any_of(*patterns: str) -> str:
    return "|".join(patterns)


def _phrases(*patterns: str) -> str:
    """Each starts with a word. Trying them only there is several times quicker."""
    return rf"(?<![a-z])(?=\w)(?:{_any_of(*patterns)})"


# In a wall's own voice, which an article on the subject has only in quotations.
ASKS_CONSENT = _phrases(
    r"\b(we|our partners|this (web)?site)\b.{0,60}\b(uses?|stores?|sets?|places?|need)\b.{0,60}"
    r"(cookies|on (your|a) device|personal data|your consent)",
    r"\bwe (value|care about|respect) your privacy|\bplease.{0,30}accept.{0,20}cookies",
    r"(accept|allow|enable|consent to).{0,30}cookies.{0,20} to (continue|read|access|view)",
    r"to (continue|read|access|view).{0,60}(accept|allow|enable|consent to).{0,30}cookies",
    r"\b(wir|unsere partner|diese (web)?s(ei|i)te)\b.{0,60}(verwende|nutz|setz|speicher|benötig)"
    r".{0,80}(cookies|gerät|einwilligung|zustimmung)|mit werbung und tracking",
    r"\b(nous|nos partenaires|ce site)\b.{0,60}(utilis|stock|dépos).{0,60}"
    r"(cookies|traceurs|appareil)",
    r"(usamos|utilizamos|nuestros .{0,9}socios|nossos .{0,9}parceiros|este siti?[oe])"
    r".{0,80}cookies",
    r"(usiamo|utilizziamo|nostri .{0,9}partner|questo sito).{0,80}cookie",
    r"\b(wij?|we|deze (web)?site)\b.{0,60}(gebruik|plaats).{0,60}cookies",
    r"\bvi\b.{0,50}(använder|bruger|bruker).{0,60}(cookies|kakor|informasjonskapsler)",
    r"käytämme.{0,40}eväste|(używamy|wykorzystujemy|korzystamy|používáme).{0,60}cookie",
    r"çerez.{0,60}kullanıyoruz",
    r"(мы используем|ми використовуємо|сайт использует).{0,60}(cookie|куки)",
    r"(我们|我們|本网站|本網站).{0,30}使用.{0,10}cookie|当(ウェブ)?サイト.{0,60}(cookie|クッキー)",
    r"쿠키를 사용합니다|نستخدم.{0,30}ملفات تعريف الارتباط",
)
CONSENT_TOPIC = _any_of(
    r"cookie|partner|parten|parceir|priva|track|consent",
    r"accept|acept|aceit|accett|a[kc]zept|personal",
    r"advert|\bads?\b|agree|reject|settings|preferenc|choice|your (data|device)|subscri|vendor",
    r"measur|our (sites|services)|abuse",
    r"werb|einwillig|zustimm|datenschutz|daten\b|widerruf|\babo|traceur|publici|pubblici|données",
    r"datos|dados|consenso|toestemming|akkoord|gegevens|kakor|samtyck|samtykke|informasjonskaps",
    r"eväste|zgod|souhlas|çerez|куки|соглас|згод|同意|隐私|隱私|クッキー|쿠키|동의|الارتباط",
)
ACCEPTS = _any_of(
    r"accept|agree|allow (all|cookies)|consent|a[kc]zept|zustimm|einverstanden|einwillig|erlauben",
    r"d.accord|acept|aceit|concord|accett|akkoord|toestaan",
    r"godkänn|godta|tillad|hyväksy|akcept|zgadzam",
    r"souhlas|přijm|kabul|приня|приним|соглас|прийн|погодж|同意|接受|동의|수락|قبول|موافق",
)

CHECKS_FOR_BOTS = _any_of(
    r"(checking|verifying) (that |if )?(your browser|the site connection|you are|you.re)",
    r"(verify|confirm|prove|make sure|making sure|know)\w* (that )?you(.re| are) (not )?(an? )?"
    r"(real )?(human|robot|bot|person)|are you a (ro)?bot|are you (a )?human",
    r"enable javascript and cookies to continue|unusual (traffic|activity) from your",
    r"enable js and disable any ad blocker|(complete|solve) the (security check|captcha)",
    r"you have been blocked|think you (were|are) a bot|request unsuccessful\. incapsula",
    r"don.t have permission to access .* on this server|performing security verification",
    r"dass (sie|du) (ein mensch|kein (ro)?bot(er)?)|ob sie ein mensch|browser wird (über|ge)prüft",
    r"(über)?prüfen ihren browser|vous (êtes (un )?(être )?humain|n.êtes pas un robot)",
    r"vérifi\w+ (de )?votre navigateur",
    r"(eres|es|é) (un |um )?(ser )?humano|n(o eres|o es|ão é) u[nm] rob",
    r"(comprobando|verificando) (tu|su|o seu|seu) navegador|(sei|essere) un (essere )?umano",
    r"non sei un robot|(u|je) (een mens|geen robot) bent|du (inte är|ikke er) en robot",
    r"du (är|er) e[nt] (människa|menneske)|et ole robotti",
    r"jesteś (człowiekiem|robotem)|nejste robot",
    r"(robot olmadığınızı|insan olduğunuzu)|(вы|ви) не робот",
    r"что вы человек|проверка (вашего )?браузера",
    r"[您你]是(否是)?(真人|人类|人類)|人机验证|请完成.{0,4}验证|(人間である|ロボットではない)こと",
    r"사람인지 확인|로봇이 아닙니다|أنك (إنسان|لست روبوت)",
)
# In the code of the services that sell bot checks, but not in the pages that they let through.
BOT_CHECK_CODE = _any_of(
    r"_cf_chl_opt|challenge-platform/h/\w/orchestrate|captcha-delivery\.com/captcha",
    r"id=.px-captcha|id=.anubis_challenge",
)
BOT_TOPIC = _any_of(
    CHECKS_FOR_BOTS,
    r"brow[sz]er|navega|navigat|secur|sicher|sécur|segur|sicur|beveilig|verif|vérif|prüf|captcha",
    r"javascript|cookie|bots?\b|cloudflare|\bid\b|\bip\b|block|automat|request|redirect|reference",
    r"se[ckg]u?[oc]?nd|sekund|access|network|connection|terms of|site owner|support|sorry|wait",
    r"секунд|запрос|безопас|安全|验证|セキュリティ|보안",
)

ASKS_FOR_SCRIPTS = _any_of(
    r"(enable|turn on|requires?|without|a[ck]tiv|attiv|abilit|habilit|включ).{0,20}javascript",
    r"javascript.{0,30}(required|disabled|enabled|a[ck]tiv|有効)|启用 ?javascript",
)

_ASKS_TO_JOIN = (
    r"(subscribe|subscription|subscriber|sign (in|up)|log ?in|register|account|become a)\b"
)
_ESTE = r"est[ea] (artículo|contenido|noticia|artigo|conteúdo|matéria).{0,40}"
_THIS = r"th(is|e full|e rest of th(is|e))"
# These say that the article at hand goes on, which an advert for subscriptions does not.
# Before each pattern stands a part of all that it matches, which is far quicker to look for.
WITHHOLDS = (
    (
        "bers",
        rf"{_THIS} (\w+ )?(article|story|post|content) is (\w+ ){{0,3}}(for|to) "
        r"(\w+ ){0,2}(subscribers|members)",
    ),
    ("leider", r"sie können den artikel leider nicht"),
    (
        "diese",
        r"diese[rn] (artikel|inhalt|beitrag) (ist|steht|(zu |weiter)?lesen)"
        r".{0,50}\b(digital-?)?abo",
    ),
    ("abonnés", r"(cet article|ce contenu|la suite).{0,30}réservée? (aux|à nos) abonnés"),
    ("vous reste", r"il vous reste .{0,12} à lire"),
    ("suscriptores", rf"{_ESTE}suscriptores"),
    ("assinantes", rf"{_ESTE}assinantes"),
    ("abbonati", r"(questo )?(articolo|contenuto) è riservato (agli|ai nostri) abbonati"),
    ("tilaajille", r"(artikkeli|juttu) on (vain )?tilaajille"),
    ("ów", r"(artykuł|treść).{0,40}(prenumeratorów|subskrybentów)"),
    ("abonnees", r"dit artikel is.{0,40}abonnees"),
    ("подписчик", r"(статья|материал) доступ\w+ (только )?(для )?подписчик"),
    ("この記事は", r"この記事は.{0,8}(会員限定|有料記事)"),
    ("회원 전용", r"유료 ?회원 전용"),
    (" reading", rf"{_ASKS_TO_JOIN}.{{0,60}}\bto (continue|keep|finish) reading"),
    *(
        (
            f"to {verb} ",
            rf"{_ASKS_TO_JOIN}.{{0,40}}\bto {verb} "
            rf"(({_THIS}|the entire) (article|story|post)|the rest|on\b)",
        )
        for verb in ("read", "unlock", "access", "view")
    ),
    (
        " reading",
        r"(continue|keep) reading.{0,60}\b(subscri|free trial|log ?in|sign (in|up)|register)",
    ),
    *(
        (f"to {verb} ", rf"to {verb} {_THIS} (article|story).{{0,40}}(subscri|log ?in|sign)")
        for verb in ("read", "unlock")
    ),
    ("reached your", r"you.{0,5} reached your (free |monthly )*(article limit|limit of)"),
    ("subscribers only", r"^subscribers only\b"),
    ("to continue", r"\bsubscribe (now )?to continue\W*$"),
    ("want to", r"want to (read more|keep reading)\?.{0,60}(access|subscription|subscriber)"),
    ("weiterlesen", r"(sie möchten|möchten sie) (gerne )?weiterlesen"),
    ("weiterlesen", r"weiterlesen mit \S+ ?(\+|plus)|mit \S+ ?(\+|plus) weiterlesen"),
    ("weiterzulesen", r"um (\w+ ){0,3}weiterzulesen"),
    ("lesen", r"(abonnier|registrier|anmelden|\babo\b).{0,40}weiter ?lesen"),
    (
        "abonn",
        r"abonnez-vous.{0,40}(lire la suite|continuer)|pour (lire la suite|continuer).{0,40}abonn",
    ),
    ("leyendo", r"(suscr[ií]b|reg[ií]str).{0,50}(seguir|continuar) leyendo"),
    ("leyendo", r"(seguir|continuar) leyendo.{0,50}suscr"),
    ("assin", r"assine.{0,40}continu\w+ (lendo|a ler)|continuar (lendo|a ler).{0,40}assin"),
    ("leggere", r"abbonati.{0,30}continua\w* a leggere|continua\w* a leggere.{0,40}abbona"),
    ("verder", r"(abonne|log in).{0,40}verder (te )?lezen|verder lezen\?"),
    ("läsa", r"(prenumer|logga in).{0,40}läsa (vidare|hela)"),
    ("se videre", r"(abonne|logg? inn?d?).{0,40}l[eæ]se videre"),
    ("se hele", r"(abonne|logg? inn?d?).{0,40}l[eæ]se hele"),
    ("okumaya", r"okumaya devam.{0,40}abone"),
    ("чтобы", r"подпи\w+.{0,20}чтобы (продолжить чтение|дочитать)"),
    *((cue, r"(订阅|訂閱|登录|登入).{0,12}(继续阅读|繼續閱讀|阅读全文)") for cue in "读讀"),
    ("القراءة", r"اشترك.{0,30}(لمتابعة|لمواصلة) القراءة"),
)


def withholding(text: str) -> list[str]:
    """Return those patterns for "there is more, for subscribers" that `text` may match."""
    return [_phrases(phrase) for cue, phrase in WITHHOLDS if cue in text]
