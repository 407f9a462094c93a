# French. See en.yaml for what each part means.
dates: dmy
common: le, les, du, des, et, au, pour, votre, vous, sur, est, une, facture, montant, tva, ttc, rue, nom, prénom, solde, compte, payer
months: {fév: 2, jui: 7, aou: 8}
words:
  and: et, ou
  titles: monsieur, madame, mademoiselle, mme, mlle, docteur
  particles: de, du, des, le, la
  named_after: rue, avenue, av, boulevard, bd, allée, impasse, quai, lycée, collège, école, hôpital,
    clinique, garage, fondation
  firms: sarl, sas, eurl, fils, cie, sa, éditions, ltée, sci, sasu
  doctors: docteur
  not_names: banque, crédit, caisse, société, agence, assurances, gendarmerie, république,
    française, relevé, bulletin, facture, compte, inconnu, informations, coordonnées, énergie,
    cedex, rue, votre, vos, cabinet, carrosserie
  weekdays: lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche
  before_date: le, du, au, de, d, en, à, et, heure, pour, mois, vers, h, entre
  on: le, du
  dated: du, le
  until: au, à, jusqu'au
  money: euros, ttc, montant, est, de, estimé, versé, réglé, cfa, fcfa
  incident: sinistre, accrochage, choc, heurt, percut, survenu, vol, cambriolage, dégât, incendie,
    faits, produit
  address: rue, chemin, place, route, cours
  taxes: tva
  mens_titles: monsieur
  womens_titles: madame, mme, mlle, mademoiselle
  short_titles: m
  between: entre
labels:
  date_and_time: date et heure
  issued: date de facture, date de la facture, date de facturation, date d'émission, émis le, émise
    le, date de délivrance, délivré le, délivrée le, date du devis, date du relevé, date d'édition,
    édité le, éditée le, établi le, établie le, fait le, date du rapport, date d'établissement,
    rédigé le, date de déclaration, déclaré le, date du constat
  title: facture, devis, reçu, relevé, relevé de compte, extrait de compte, bulletin de paie,
    bulletin de salaire, fiche de paie, salaire, paie, facture n°, devis n°, décompte de salaire,
    bulletin de paye
  pay_date: date de paiement, payé le, payée le, date de versement, versé le, paiement le, date de
    paie, virement du, virement le, réglé le, date du paiement
  visit: date de consultation, date de l'examen, date d'examen, examiné le, date de sortie
  incident_date: date de l'accident, date du sinistre, date des faits, date de l'incident, date de
    survenance, date et heure de l'accident, date et heure du sinistre, date et heure des faits,
    accident du, sinistre du, survenu le, survenue le, date de l'événement, date du vol, quand, se
    sont produits, s'est produit, a eu lieu, ont eu lieu, date et lieu de l'accident, date et lieu
    du sinistre, date et lieu
  incident_section: sinistre, l'accident, le sinistre, circonstances
  reported: déclaré, signalé, présenté
  place: lieu, lieu de l'accident, lieu du sinistre, localisation
  expires: date d'expiration, date d'expir, expire le, valable jusqu'au, valide jusqu'au, date de
    fin de validité, fin de validité, date de validité, valable jusqu'à
  valid: valable, valable du, validité, valide du
  birth: date de naissance, date de naiss, né le, née le
  other_date: échéance, date d'échéance, date limite, date limite de paiement, avant le, date de
    livraison, date de commande, date d'entrée, entrée, ancienneté, date d'embauche, mise en
    circulation, arrivée, départ, date de valeur, depuis le, prélevé le
  not_this: prochain, prochaine, précédent, précédente, dernier, dernière
  period: période, période de paie, période de facturation, période du relevé, période de
    consommation, mois, mois de, pour la période
  period_start: du, début, date de début, début de période, premier jour
  period_end: au, date de fin, fin de période, arrêté au, période finissant le, période se terminant
    le
  tax_year: revenus de, revenus, année fiscale, année d'imposition, revenus de l'année, année
  other_period: congés
  opening: ancien solde, solde précédent, solde initial, solde d'ouverture, solde au, solde
    créditeur au, solde débiteur au, solde reporté, solde de départ
  closing: nouveau solde, solde final, solde de clôture, solde au, solde créditeur au, solde
    débiteur au
  to_pay: net à payer, à payer, total à payer, montant à payer, reste à payer, montant dû, total dû,
    solde dû, à régler, montant à régler, total à régler, somme à payer, solde à payer, montant
    prélevé
  total_with_tax: total ttc, montant ttc, montant total ttc, total général, total facture, total du
    devis, total tvac, tvac, coût estimé, facture ttc
  total: montant total, coût total, prix total, ttc
  subtotal: sous total, total ht, montant ht, total hors taxes, montant total ht, total htva, total
    net ht, ht
  tax: tva, total tva, montant tva, dont tva, tps, tvq
  charge: frais de port, livraison, pourboire
  discount: remise, total remise, acompte, acompte versé, franchise
  rounding: arrondi
  tendered: espèces, payé
  change: rendu, monnaie, rendu monnaie
  card: cb, carte bancaire, carte
  not_total: net à payer avant impôt, net à payer avant impôt sur le revenu, net imposable, net
    social, montant net social, net fiscal, total brut, total des cotisations
  column: désignation, libellé, quantité, qté, prix unitaire, opération, opérations, solde
  paid_out: net payé, net versé, net payé en euros, net à payer après impôt, montant versé
  net_pay: net à payer, salaire net, net à payer au salarié, paie nette, net à percevoir
  name: nom, nom et prénom, nom prénom, nom et prénoms, nom prénoms, prénom et nom, prénom nom, nom
    complet, noms prénoms, nom de naissance
  surname: nom, nom de famille, nom de naissance
  given: prénom, prénoms
  person: cliente, facturé à, adressé à, destinataire, salarié, salariée, employé, employée,
    titulaire, titulaires, titulaire du compte, titulaire du contrat, patiente, assuré, assurée,
    souscripteur, conducteur, conductrice, propriétaire, victime, déclarant, demandeur, locataire,
    abonné, contribuable, nom du client, nom du salarié, nom du patient, nom de l'assuré, nom du
    conducteur, nom du titulaire, adresse de facturation, travailleur, preneur d'assurance,
    passager, piéton, collaborateur, collaboratrice, usager, abonnée, à l'attention de
  person_in_sentence: conduit par, conduite par, appartenant à, cher, chère, avoir examiné, certifie
    que
  other_person: employeur, société, entreprise, vendeur, fournisseur, émetteur, témoin, témoins,
    médecin, caissier, caissière, conseiller, conseillère, gendarme, brigadier, expert, assureur,
    gérant
  plate: immatriculation, immat, n° d'immatriculation, numéro d'immatriculation, immatriculé,
    immatriculée, plaque, plaque d'immatriculation
  vin: numéro de châssis, n° de châssis
  vehicle: véhicule, voiture, camion, moto
  reference: facture n°, n° de facture, numéro de facture, devis n°, n° client, numéro client,
    numéro de client, référence client, n° de compte, numéro de compte, compte n°, n° de contrat,
    numéro de contrat, contrat n°, police n°, n° de police, numéro de police, n° de sinistre,
    matricule, n° du document, passeport n°, n° de passeport, procès verbal n°
  other: adresse, domicile, téléphone, sexe, nationalité, lieu de naissance, nom d'usage, taille,
    emploi, siret, heure, demeurant, autorité
  maybe_person: véhicule, bonjour
  amount: montant, coût
  several: titulaires
