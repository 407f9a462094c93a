# English, German, French and Spanish, without accents. All but `harmless` are patterns.

# No word here puts something off: "the rest comes on Monday" is for a person.
harmless:
  - a able about above accident accompanies accompany accompanying accordance according accordingly
    across add added advance afternoon again agreed all along alright also am an and answer
    answering application appreciate appreciated appreciation april are as ask asked assessment
    assistance at att attach attached attachement attaching attachment attachments attd attention
    august autobody awesome back bank be been below best better bill bits body bodyshop both br
    brilliant bunch bundle business by car card care case cert certificate certificates cheerio
    cheers claim claims clear clearer clearly colleague colleagues combined come comes completed
    comprising concern concerning consideration consisting constabulary contained containing
    contains convenience cool copies copy correspondence couple course covering covers d da damage
    dated day dealing dear december delighted department detailed details directly discussed doc
    docs docu document documentation documented documents dr driving duly each effort efforts email
    enc encl enclose enclosed enclosing enclosure enjoy estimate evening everybody everyone
    everything evidence explaining fab faithfully february file files filled finally find finds
    first folder folks following for form format forms forward forwarded forwarding four from front
    full further fw fwd fyi garage glad gladly go good got grateful gratefully gratitude great
    greetings guys had handling happy has have heaps hello help helpful helping helps here hereby
    heres hereto hereunder herewith hey hi hiya honour hope hopefully i id identified identity im
    image images in incident include included indeed indicated info information inside instructed
    instruction instructions insurance into invoice invoices is it item items its ive january jpeg
    jpg july june just kind kindest kindly kindness last latest legible letter licence license list
    listed loads looking lot lots lovely m madam madams mail managed many march mate material
    materials matter may me mechanic mechanics mention mentioned message million mister morning mr
    mrs ms much my nd needed needs nice note noted noting november now nr number oblige obliged
    october of officer officers official ok okay on once one order our outlined over p pack package
    packet page pages pair paper papers paperwork particulars passport patience pay payslip payslips
    pdf per perfect perusal photo photograph photographs photos pic pics picture pictures pleasant
    please pleased pleasure pls plus plz png police policy popped pp processing promised prompt
    promptly proof provide provided providing purposes pursuant put quick quickly quotation quote rd
    re reached readable really receipt receipts receive received recent recently record records ref
    reference referenced regarding regards related relating relevant reminder repair repairer
    repairs reply report reports request requested requests required respect respectfully respective
    response review rgds right s same scan scanned scanner scans screenshot screenshots second see
    send sending sent september set share sharing sharp sheet sheets shop side sides signed
    sincerely single sir sirs slip slips snap snapped snaps so sorted sought specified st statement
    statements station stuff submission submit submitted submitting successful super supplied
    support supporting sure ta tada take team th thank thankful thanking thanks thankyou that the
    them there thereof theres these they thing things this those three through thx ticket time tnx
    to today together ton touch trouble truly trust two tx ty u under underneath understanding up
    upload uploaded ur us ve vehicle very voila wanted warm warmest warmly was we weekend well were
    what which whom wishes wishing with within wonderful word work workshop writing written x xx y
    ya yep yes yesterday you youll your yours zip zipped
  - abend abschrift akte akten aktenzeichen alle allerbesten alles als also an anbei anforderung
    anfrage angebot angefordert angeforderte angeforderten angeforderter angefragt angefragte
    angefragten angefugt angehangt angenehmen anhang anhange anhangen anlage anlagen anlagenform
    anliegend antrag antwort auch auf aufforderung aus ausfertigung ausweis aw az bearbeitung
    bedanke bei beide beiden beides beigefugt beigelegt beiliegend beleg belege bemuhungen benotigt
    benotigte benotigten benotigter bereits bericht bescheinigung besprochen beste besten betreff
    betreffend betrifft bezug bezuglich bezugnehmend bild bilder bitte bitteschon brief da dafur
    damen dank danke dankeschon dann das datei dateien dazu dein deine dem den der des dich die
    diese dieser dieses dir dokument dokumente du e eben ein eine einem einen einer eingereicht
    eingescannt eingescannte eingescannten einmal einreichen einsatz einzureichenden endlich
    entsprechend entsprechende entsprechenden erbeten erbetene erbetenen erfolgreichen
    erforderlichen erfragten erhalten erinnerung ermittlung es euch euer eure fehlende fehlenden
    feierabend finden findet formular foto fotos frau freue freundlich freundliche freundlichem
    freundlichen fuge fur ganz geduld geehrte geehrter gefordert geforderte geforderten gemass
    genannten gern gerne gescannt gescannte gescannten geschickt gesendet gewunscht gewunschte
    gewunschten gewunschter gewunschtes gleich gruess gruessen gruezi gruss grusse grussen gutachten
    gute guten habe haben hallo hange hangen hangt herr herren herzliche herzlichen heute hi hier
    hiermit hilfe hinsichtlich hinweis hoffe hoffentlich ich ihnen ihr ihre ihrem ihren ihrer ihres
    im in info ist ja jetzt kenntnis kenntnisnahme klar kontoauszug kopie kopien kostenvoranschlag
    kva lasse lassen lg lieb liebe lieben lieber liebes maile mal mein meine meinem meinen meiner
    meines mfg mich mir mit moin muhe nachricht nachweis nachweise naturlich nehme nochmal nochmals
    notigen nummer nun oben okay papiere passt pdf personalausweis polizei polizeibericht
    polizeiliche polizeilichen polizeiprotokoll protokoll prufung quittung rechnung recht reisepass
    reparatur s sachbearbeiter sachbearbeiterin sache sachen schaden schadenfall schadennummer
    schadensfall schadensnummer schadenteam schick schicke schon schone schonen schreiben schreibens
    sehen sehr seht seite seiten selbstverstandlich sende senden servus sie sind so sowie tag
    tagchen team tschuss uber ubermittelt ubermittle uberreiche ubersandt ubersende um und unfall
    unfallbericht uns unterlage unterlagen unterstutzung vereinbart vereinbarungsgemass verlangt
    verlangten versicherung versprochen verwendung vg viele vielen vollstandige vom von vorab
    vorgang weitere weiteren weiterer werkstatt wg wie wir wochenende wunsche wunschgemass wurde
    wurden zu zugesandt zukommen zum zur zusammen zuschicken zusendung zwei
  - accident adresser afferent afferents agreable ai aide ainsi amiable amicalement annexe annexee
    annexes assurance attache attachee attachees attaches attendu attendue attendues attendus
    attention attestation au aujourd aux avance avec avez bcp beaucoup belle bien bon bonjour bonne
    bonsoir c cadre carrosserie carrossier carte cdlt cdt ce certificat ces cet cette
    chaleureusement cher chere ci comme communique communiquer complet complete concernant
    conformement constat convenu copie copies cordialement coucou courriel courrier d dans de
    declaration demande demandee demandees demandes depot dernier derniere des deux devis
    disponibilite distinguees donc donnant dossier du effet elements en end enfin ensemble envoi
    envoie envoye envoyees envoyes equipe est et excellent excellente facture fais faisant fait
    fichier fichiers format formulaire fournir garagiste gendarmerie gentillesse gestionnaire grand
    honneur hui identite il ils inclus incluse incluses indique indiquee indiquees indiques
    infiniment j je joindre joins joint jointe jointes joints journee justificatif justificatifs l
    la le lecture les lettre leur m ma madame manquant manquante manquants meilleures mentionne
    mentionnee mentionnees mentionnes merci mercis mes mesdames message messieurs midi mille mme mon
    monsieur mr necessaire necessaires nos notre nous numerisation numerise numerisee numerisees
    numerises objet papiers par parvenir passeport patience piece pieces pj plaisir plait pli pour
    present presente prevu prie proces promis propos pv qu que qui rappel rapport rebonjour
    reception reclame reclamee reclamees reclames recu reference relance relatif relatifs relative
    relativement relatives releve remerciant remercie remerciements remets remettre reparation
    reparations reponse requis requises respectueusement respectueuses s salut salutations scan
    scanne scannees scannes service sincere sincerement sinceres sinistre soiree sollicite
    sollicitees sollicites sont souhaite souhaitees souhaites sous suite suivi sujet sur te totalite
    tous tout toute toutes tr traitement transmet transmets transmettre transmis transmises tres
    trouver trouverez un une utiles vehicule verbal veuille veuillez vite voici voila vos votre
    vouloir vous y
  - abrazo aca accidente acompana acompanan acompano acordado acuerdo adjunta adjuntadas adjuntado
    adjuntados adjuntamos adjuntan adjuntarle adjuntarles adjuntas adjunto adjuntos afectuoso
    agradecida agradecido agradeciendo agradezco ahi al amabilidad ambas ambos anexa anexado anexan
    anexo anexos aporta aporto aqui archivo archivos asi atencion atendiendo atenta atentamente
    atento atentos atestado ayuda buen buena buenas bueno buenos carta certificado chapista citado
    citados civil claro coche colaboracion como compania completa completo con conforme contestacion
    continuacion copia cordial cordiales cordialmente correo correspondiente correspondientes dejo
    del denuncia departamento dia dias dni documentacion documento documentos dos efectos el ellos
    encontrar encontrara encontraran entrego envia enviado enviados enviamos envian envio equipo es
    escaneada escaneado escaneados esta estas este estimada estimadas estimado estimados esto estos
    expediente extracto facilito factura faltaba feliz fin finde formulario fuerte genial gestion
    gracias guardia hago hola hoy incluido incluidos incluye incluyo indicada indicado indicados
    indican indicaron informe interes junto justificante las le les listo listos llegar lo los
    mandado mando me mencionado mencionados mensaje mi mil mios mis misma mismo muchas muchisimas
    muy necesaria necesario necesarios necesitaban necesitan noche noches oportunos os otro
    paciencia pagina paginas papeles para parte particular pasaporte paso pedia pedian pedida pedido
    pedidos pedisteis peticion piden pidieron pidio podran policia policial por presente presento
    presupuesto proporciono pues q querida querido reciba reciban recibo reclamacion recordatorio
    referencia referente relacion relativa relativos remitimos remito reparacion requerida requerido
    requeridos requiere requieren respecto respuesta revision rv saluda saludarles saludo saludos se
    segun seguro seguros senor senora senores siniestro solicitada solicitadas solicitado
    solicitados solicitais solicitan solicitaron solicito solicitud son sr sra sres su subo sus tal
    taller tardes te teneis tenga tengan tiempo tiene tienen toda todo todos tramitacion tramite
    traslado una unico usted ustedes va vale van vehiculo y ya yo

greetings:
  - 'hi|hiya|hello|hey|dear|(?:good )?(?:morning|afternoon|evening)|to whom it may concern'
  - 'hallo|moin|servus|guten (?:tag|morgen|abend)|sehr geehrte[rs]?(?: damen und herren)?|liebe[rs]?'
  - 'bonjour|bonsoir|madame|monsieur|chere?s?'
  - 'hola|buenos dias|buenas(?: tardes| noches)?|estimad[oa]s?(?: senor(?:es|a)?)?'

closings:
  - '(?:(?:with|best|kind|kindest|warm|many|thanks and|thanks &) )*(?:regards|wishes|thanks)'
  - 'rgds|br|warmly|take care|greetings|respectfully|thx|lg|vg|cdlt|cdt|bonne journee|un abrazo'
  - 'thank you(?: very much)?|cheers|(?:all the )?best|(?:yours )?(?:sincerely|faithfully|truly)'
  - '(?:(?:mit|viele|beste|liebe|freundliche|freundlichen|herzliche) )*gruss(?:en?)?|mfg|danke|vielen dank'
  - '(?:bien )?cordialement|merci(?: beaucoup)?|bien a vous|(?:sinceres|meilleures) salutations'
  - '(?:un )?(?:cordial )?saludos?(?: cordial(?:es)?)?|atentamente|(?:muchas )?gracias'

courtesies:
  - '(?:claim|case|report|ref|reference|invoice|policy) no(?=[.:]? ?\S*\d)|in connection with|every page|siehe|tag noch|feliz semana'
  - '(?:please )?(?:do not|don.t) hesitate to (?:contact me|get in touch|let me know|ask|call)|(?:should|if) you (?:have|need|require) (?:any(?: (?:further|other|more))? (?:questions|queries|information)|anything (?:else|more|further))|(?:please )?feel free to (?:contact me|get in touch|reach out)'
  - 'you will find|(?:enjoy )?the rest of your (?:day|week)|getting in touch|(?:please )?excuse (?:any )?(?:typos|brevity)|follow us on[^\n]*|this e-?mail has been (?:checked|scanned) for viruses[^\n]*|virus-free|sent from [\w ]{1,30} on \w+|from [A-Z]\w+ (?:garage|autobody|motors)'
  - 'n.hesitez pas a me (?:re)?contacter|(?:je )?reste a (?:votre )?disposition|pour toute? (?:question|renseignement|information)(?: complementaire)?|(?:je )?vous prie de croire[^.?!]{0,100}|dans l.attente de votre (?:retour|reponse)'
  - 'espero que (?:estes|este|esten) bien|(?:feliz|buena) tarde|quedo (?:a la espera(?: de sus noticias)?|atent[oa])|en un solo|reiche (?:ich )?(?:hiermit|anbei)|(?:fur|bei) (?:ruck|weitere[n]? )?fragen[^.?!]{0,40}verfugung'
  - 'you.?ll find|(?:the|my|two|both) (?:missing|outstanding)|(?:hier|anbei) (?:kommen|kommt|noch)|noch fehlenden?|pueden? encontrar|(?:documentacion|documento) pendiente'
  - '(?:hope )?your week is going well|(?:good|nice|great|lovely) week|schone woche|bonne semaine|buen fin de semana|buena semana|faire parvenir|guten morgen'
  - '(?:please |just |do )*let (?:me|us) know (?:if|should) (?:you (?:need|require) (?:anything|any)(?: (?:else|more|further|other))*(?: (?:information|documents|details))?(?: from (?:me|us))?|(?:there is )?anything (?:else|more|further)(?: is (?:needed|required)| you need)?)'
  - 'if you need anything (?:else|more|further),? (?:please |just )*let (?:me|us) know'
  - '(?:i )?hope (?:this|that|it) (?:helps|is (?:ok|okay|all you need|what you need(?:ed)?))|(?:i )?hope you are (?:keeping )?well'
  - '(?:(?:sorry|apologies) for the (?:delay|late reply|wait))'
  - '(?:thanks|thank you) (?:in advance|for your (?:help|letter|patience|time|assistance|reminder))'
  - 'have a (?:good|nice|great|lovely) (?:day|weekend|evening)|for your (?:records|review|attention)'
  - '(?:i )?look(?:ing)? forward to hearing from you'
  - 'sent from (?:my \w+(?: \w+){0,2}(?=\s*(?:\n|$))|(?:yahoo )?mail for \w+(?: 10)?|outlook(?: for \w+)?)|get outlook for \w+|sent (?:with|via|using) \w+ mail(?: secure email)?'
  - '(?:diese nachricht wurde )?(?:von meinem|mit der) [\w/ .-]{1,50} gesendet|gesendet (?:von|mit) [\w/ .-]{1,40}|(?:envoye (?:depuis|a partir de)|obtenir outlook|obtener outlook|enviado (?:desde|con)) [\w/ .-]{1,40}|sin otro particular'
  - 'please consider the environment before printing(?: this e-?mail)?'
  - '(?:fur|bei) (?:ruck|weitere )?fragen stehe ich (?:ihnen )?(?:gerne? )?zur verfugung|im voraus|von meinem \w+ gesendet|gesendet von outlook fur \w+'
  - 'je reste a votre (?:entiere )?disposition|d.avance|par avance|bonne (?:journee|reception)|envoye de mon \w+'
  - '(?:veuillez|je vous prie d.) ?agreer[^.?!]{0,100}(?:distingue(?:es|s|e)|meilleurs)'
  - 'quedo a su (?:entera )?disposicion|de antemano|enviado desde mi \w+'

# These call a person wherever they stand: also in a name or a signature.
alarming:
  - 'p\.? s|ps|p\.s|no(?!\.? ?\d|\.? [A-Z]-?\d)|not|never|stop|unsubscribe|urgent|wrong|new|moved|deceased|died'
  - '(?:withdr|cancel|complain|lawyer|ombudsman|refund)\w*'
  - 'nicht|keine?|neue?|stopp|dringend|verstorben|(?:widerr|storn|kundig|beschwer|zuruck)\w*'
  - 'pas|non|nouvelle|decedee?|(?:annul|resili|retir|arret)\w*'
  - 'nueva|basta|fallecid[oa]|(?:anul|desist|queja)\w*'

# A line with one of these says something, and is no part of a name, a title or an address.
in_sentences:
  - 'i|me|my|we|us|our|you|your|please|pls|is|are|was|will|can|could|would|has|have|call|use|only|until|away|after|before|instead|now|to|from'
  - 'ich|mich|mir|meine?|wir|sie|bitte|ist|sind|wird|folgt|bin|nur|ab|bis|jetzt|erreichbar'
  - 'je|moi|mon|ma|mes|nous|vous|svp|merci|est|sera|suit|suivra|uniquement|desormais|absente?'
  - 'yo|mi|mis|favor|es|estoy|llamen\w*|solo|ahora|hasta|desde|partir'

confidential:
  - 'this (?:e-?mail|message|communication)|confidential\w*|disclaimer|diese e-?mail|vertraulich\w*'
  - 'ce (?:message|courriel)|confidentiel\w*|este (?:mensaje|correo)|confidencial\w*'

misdirected:
  - 'intended (?:solely|only|exclusively|recipient)|(?:received|receive) (?:it|this \S+) in error|(?:may be|legally) privileged|notify the sender|intended only'
  - 'irrtumlich erhalten|(?:richtige|vorgesehene) (?:adressat|empfanger)|(?:pas|etes) (?:le |son )?destinataire|no es (?:usted )?(?:el|su) destinatario|exclusiv\w+ (?:a|al|para|de) (?:su |ses |son )?destinat\w+|recu (?:\S+ ){0,2}par erreur|recibido (?:\S+ ){0,2}por error'
