"""Each language's function words and conversational filler.

A word marked * means something worth keeping elsewhere (German "die" and "war", French "pour"),
so it is left out only of posts in that language. The others are left out of every post.
"""

STOP_LISTS = {
    "en": """
        a about above across actually after again against ago ahead ain't all almost alone along
        already alright also although always am among an and another any anybody anymore anyone
        anything anyway anywhere are aren't around as ask asked asking at away back be became
        because become becomes been before behind being below besides best better between beyond
        big bit both bring but by came can can't cannot certainly come comes coming completely
        continue continues could couldn't day days definitely did didn't do does doesn't doing
        don't done down during each earlier either else enough entire especially etc even ever
        every everybody everyone everything everywhere exactly far feel feeling feels felt few
        finally find first for forward found from further gave get gets getting give given gives
        giving go goes going gone good got gotten great guess had hadn't has hasn't have haven't
        having he her here hers herself him himself his how however i if in including indeed
        instead into is isn't it its itself just keep kind knew know known knows last later least
        less let lets like liked likely literally little long look looked looking looks lot lots
        made make makes making many may maybe me mean means might more most mostly much must
        mustn't my myself near nearly need needed needs neither never new next no nobody none nor
        not nothing now of off often on once one ones only onto or other others otherwise our ours
        ourselves out over own per perhaps pretty probably put quite rather really recently said
        same saw say saying says see seeing seem seemed seems seen several shall she should
        shouldn't simply since so some somebody someone something sometimes somewhere soon still
        stuff such sure take taken takes taking tell than that the their theirs them themselves
        then there therefore these they thing things think thinking this those though thought
        three through throughout thus till time to today together told tomorrow tonight too took
        totally toward towards tried truly try trying two under unless until up upon us use used
        using usually very via want wanted wants was wasn't way ways we week weeks well went were
        weren't what whatever when whenever where whether which while who whole whom whose why
        will with within without won't would wouldn't year years yesterday yet you your yours
        yourself

        aint arent cant couldnt didnt doesnt dont hasnt havent hes im isnt ive ll re shes shouldnt
        thats theres theyre ve wasnt weve whats wont wouldnt youll youre youve y'all yall

        af ah ahh amazing amp aw awesome aww b/c bc bro btw cc congrats congratulations cont cool
        cuz damn dude excited ff fuck fucking glad gonna gotta gt guy guys ha happy hello hey hi
        hm hmm http https idk ill imo kinda lmao lmfao love lt nah nice nope oh ok okay omg ooh
        oops please pls plz ppl proud retweet rn rt s/o shit smh sorry tbh thank thanks tho thru
        thx til ugh uh um ur vs w/o wanna whoa wow wtf www xd ya yay yea yeah yep yes yo yup a.m
        p.m pm e.g i.e mr mrs dr jr o_o t_t monday tuesday wednesday thursday friday saturday
        sunday morning afternoon evening
    """,
    "es": """
        a ahora ahí al* algo* algunos algún antes aquí así aunque aún bien cada como con* cosa
        cosas cual cuando cuál cómo de debe decir del desde después dice donde dos* día días dónde
        el* ella* ellas ellos en entonces entre era* eres es esa* ese eso esos esta estaba estamos
        estar estas este esto estos estoy está están fue fueron gracias ha hace hacer han* hasta
        hay* haya he hemos hola hoy la* las* le* les lo los* me mejor menos mi* mientras mis mismo
        mucho muchos muy más mí nada nadie ni no nos nosotros nuestra nuestro nunca o otra otro
        otros para pero poco por porque pues puede pueden que quien quiero quién qué se* sea* ser
        será si sido siempre sin* sobre solo* somos son* soy* su sus sí sólo también tan* tanto te
        tener tengo tiene tienen toda todas todo* todos tras tu tus tú un* una uno* unos usted va*
        vamos van* ver vez voy y ya yo él años
    """,
    "pt": """
        a acho agora ainda algo* alguém antes ao aos apenas aqui as assim até aí bem cada coisa
        com como da das* de dela dele depois deu dia* disse do dos* e ela elas ele eles em entre
        então era* essa esse esta estamos estar este estou está estão eu* faz fazer fica foi for
        foram gente hoje há isso isto já lá mais* mas me mesmo meu meus mim minha muito na nada
        nas* nem no nos nossa nosso num numa nunca não nós né o obrigada obrigado onde os* ou*
        outra outro para pela pelo pode por porque pq pra pro* qual quando que quem quer quero se*
        sei sem* sempre sendo ser seu seus sim* sobre sou sua suas são* só também tava te tem
        tenho ter tinha toda todo* todos tudo tá tão tô um uma vai vamos vc* ver vez você vocês
        vou à às é anos
    """,
    "fr": """
        a ai* ainsi alors après as au* aujourd'hui aussi autre autres aux* avais avait avant avec
        avez avoir avons beaucoup bien bon bonjour car* ce cela celle celui ces* cet cette ceux
        chaque chez comme comment* contre dans de depuis des* deux dire* dit doit donc dont du
        déjà elle elles en encore* entre es est et eu* faire fais fait faut ici il ils jamais je
        juste la* le* les leur leurs lors lui là ma* mais* mdr me merci mes moi moins mon même ne*
        ni non nos notre* nous on ont ou* oui où par* parce pas peu peut peux plus* pour* pourquoi
        qu quand que quel quelle quelque qui quoi rien sa* sans* se* sera ses si soit son* sont
        sous suis sur* ta te tes toi ton* toujours tous tout* toute toutes trop très tu un* une
        va* vais vers voilà voir vos votre vous vraiment vu y à ça étaient était été être jusqu
        lorsqu puisqu
    """,
    "de": """
        ab aber alle allem allen aller alles als* also am an andere anderen auch auf aus bei beim
        bereits bin* bis bist bitte da dabei dafür damit danke dann darf das* dass dazu dein deine
        dem* den* denen denn der des* dich die* dies* diese diesem diesen dieser dieses dir doch
        dort du durch eigentlich ein eine einem einen einer eines einfach er* erst es etwas euch
        fast* für ganz gar gegen geht genau gerade gestern gibt gut* hab habe haben hast hat*
        hatte heute hier hätte ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im immer in ins ist ja
        jede jeder jetzt kann kein keine keinen kommt können könnte machen macht mal man* mehr
        mein meine meinem meinen meiner mich mir mit* muss müssen nach nein neue nicht nichts nie
        noch nun* nur ob oder ohne schon sehr sein seine seinem seinen seiner seit selbst sich sie
        sind so soll sollte sondern um und uns unser unsere unter viel viele vielleicht vom von*
        vor war* waren warum was weil weiter welche wenn wer werden wie wieder will wir wird
        wirklich wo wohl wollen wurde wurden wäre würde zu zum zur zwischen über
    """,
    "it": """
        a abbiamo ad* agli ai* al* alla alle allora altri altro anche ancora avere bene che chi*
        ci* ciao come con* cosa così cui da dai dal dalla degli dei* del dell della delle di dopo
        dove* due* e ecco ed* era* essere fa* fare* fatto gli già grazie ha hai hanno ho i il in
        io* la* le* lei lo loro lui ma* mai me mi* mia* mio molto ne* nei nel nell nella nelle no
        noi non nostro o oggi ogni ora per perché però più poi prima* proprio può qualche quando
        quanto quella quello questa questi questo qui se* sei sempre senza si sia siamo solo* sono
        sta stata stato su sua sui sul sull sulla suo te ti tra tu tutta tutte tutti tutto un* una
        uno* va* vi voi è dall
    """,
    "nl": """
        aan al* alle alleen alles als* altijd ben* bij daar dan* dat de deze die* dit doen door*
        dus echt een en er* gaan gaat geen gewoon goed haar had heb hebben heeft heel* hem het
        hier hij hoe* hun iets ik in is ja je jij jullie kan komt kunnen maar me mee meer men*
        met* mij mijn moet moeten na naar niet niets nog nou nu of om omdat ons onze ook op over
        te tegen toch toen tot* u uit van* vandaag veel voor waar waarom was wat we weer wel werd
        wie wij wil worden wordt zal ze zelf zich zij zijn zo zou
    """,
    "sv": """
        alla allt att av* bara blir de den* det detta dig* din du där efter eller en ett från för
        ha hade han* har hon hur här i ingen inte jag kan kommer man* med* men* mer* mig* min* mot
        mycket nu när något och också om på sig sin* ska* skulle som så till upp ut vad var* vara
        vi vid vill än är över
    """,
    "pl": """
        a aby ale* bardzo bez bo by być był była było będzie chyba ci* co* coś czy dla do dziś gdy
        gdzie go i ich ja jak jako jednak jego jej jest jestem jeszcze jeśli już kiedy kto która
        które który ma* mam mi* mnie może można na nad nam nas* nawet nic nie o od oraz po pod*
        przed przez przy się sobie są ta tak tam te tego tej ten* teraz też to tu tych tylko tym w
        we więc wszystko z za ze że żeby
    """,
    "tr": """
        ama* ancak artık az* bana bazı ben* beni benim bile* bir biraz biz* bize bizim bu bugün
        bunu böyle bütün da daha de değil diye en gibi hem hep her hiç ile ise için kadar kendi ki
        kim* mi* mu mı nasıl ne* neden o olan olarak oldu olsun olur onu onun sadece sana sen*
        seni senin siz sonra tüm var* ve veya ya yani yine yok zaten çok çünkü önce öyle şey şimdi
        şu
    """,
    "id": """
        ada* adalah agar* aja akan aku anda apa atau bagi bahwa banget banyak baru belum bisa buat
        bukan dalam dan* dari deh dengan di dia* dong* dulu ga* gak gue hanya hari harus ini itu
        jadi jangan jika juga kalau kalo kami kamu kan karena ke kita kok lagi lah lebih masih mau
        mereka nggak nih nya oleh pada para pun* saat saja sama sangat saya sebagai sekarang semua
        seperti sih sudah tak tapi telah terus tidak udah untuk ya yang* yg
    """,
    "ru": """
        а без более больше будет бы был была были было быть в вам вас ведь весь во вообще вот все
        всегда всего всех всё вы где да даже для до его ее если есть еще ещё её же за зачем здесь
        и из или им их к как какой когда конечно которые который кто ли лучше меня мне много мной
        могу может можно мой моя мы на над надо нам нас наш не него нет ни них ничего но ну нужно
        о об один он она они от очень по под пока после потом потому почему при про просто раз с
        сам свой себе себя сегодня сейчас со спасибо так такое такой там тебе тебя тем теперь то
        тоже только тот тут ты у уже хоть хочу чего чем через что чтобы эта эти это этого этой
        этом этот я
    """,
    "uk": """
        або але би був була було бути вам вас вже ви вона вони все всі від він де для до дуже його
        з за зараз й коли лише мене мені ми може на навіть нам нас не ну ні по при про після під
        сьогодні та так також там те ти то тому треба тут тільки у хто це цей цього чи ще що щоб я
        як який якщо які є і із їх її
    """,
    "ar": """
        أن أنا أنت أو أي إذا إلا إلى إن ان انا انت او اي اذا الا الى التي الذي الذين اللي الآن
        اليوم بس بعد بعض به بها بين تلك ثم حتى حول خلال ذلك شي شيء على علي* عليه عن عند غير فقط في
        فيه فيها قبل قد كان كانت كل كما كيف لا لقد لك لكن لم لما لن له لها لو لي ليس ما مثل مع من
        منذ منه نحن هذا هذه هل هم هنا هناك هو هي و ولا وما ومن وهو يا يكون
    """,
    "fa": """
        آن از است اما اگر اگه او اون این اینکه با باشد باید بر برای به بود تا تو خود خیلی دارد
        داره در دیگه را رو شد شده شما شود فقط ما من می میشه نه نیست ها های هر هست هم همه همین و
        ولی چه چون چرا کرد کرده کن کند کنم که یا یه یک
    """,
    "hi": """
        अगर अपना अपनी अपने अब आज आप इस इसके उन उनके उस एक ऐसे और कर करते करना करने कहा का कि किया
        किसी की कुछ के को कोई क्या क्यों गई गया गए जब जा जी जो तक तो था थी थे दिया दो न नहीं ने पर
        फिर बहुत बाद भी मुझे में मेरे मैं यह या ये रहा रही रहे लिए लेकिन वह वाले वो सब साथ से हम
        ही हुआ हुई हुए हूं है हैं हो होगा होता होने
    """,
    "zh": """
        的 了 是 在 我 你 他 她 它 们 这 那 有 和 与 及 或 也 都 就 还 又 才 很 太 更 最 不 没 要
        会 能 把 被 给 让 从 到 对 为 向 于 以 而 但 却 之 其 此 个 些 着 过 得 地 吗 呢 吧 啊 呀
        哦 嗯 啦 嘛 哈 说 看 想 去 来 做 好 多 大 小 上 下 中 里 后 前 一 两 再 只 等 将 已 并 跟
        用 谁 啥 真 您 人 我们 你们 他们 她们 自己 大家 这个 那个 这些 那些 这样 那样 这么 那么
        这里 这种 这是 什么 怎么 为什么 如何 一个 一些 一下 一样 一直 一起 一定 一种 一点 没有
        不是 不要 不会 不能 不过 就是 还是 还有 只是 只有 也是 都是 但是 可是 因为 所以 如果 虽然
        而且 或者 以及 然后 可以 可能 应该 已经 现在 今天 明天 昨天 时候 真的 觉得 知道 看到 非常
        其实 很多 对于 关于 进行 通过 谢谢 转发 回复 哈哈 呵呵 嘻嘻 們 這 與 還 沒 會 給 讓 從 對
        為 於 個 著 過 嗎 說 來 裡 後 將 我們 你們 他們 這個 那個 這些 這樣 這麼 什麼 怎麼 為什麼
        一個 沒有 不會 不過 還是 還有 因為 雖然 然後 應該 已經 現在 時候 覺得 謝謝
    """,
    "ja": """
        私 僕 俺 今 今日 明日 昨日 自分 本当 何 事 方 時 日 年 月 前 後 気 思 言 見 行 来 出 入 使
        知 良 無 感 笑 的 様 達
    """,
    "ko": """
        거 것 것도 것은 것을 것이 같아 같은 그 그거 그냥 그래서 그런 그런데 그리고 근데 나 나는
        나도 난 내 내가 너 너무 다 더 또 많이 뭐 및 수 아 아니 안 없는 없다 오늘 왜 우리 위해 이
        이거 이런 이렇게 이제 있는 있다 있습니다 있어 잘 저 저는 정말 제가 좀 지금 진짜 하고 하는
        하지만 한 할 합니다 해서 때 등
    """,
}
