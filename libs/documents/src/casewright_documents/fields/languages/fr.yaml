# French. See en.yaml for what each part means.
dates: dmy
common: le, les, du, des, et, au, pour, votre, vous, sur, est, une, facture, montant, tva, ttc, rue, nom, prénom, solde, compte, payer
months: {fév: 2, jui: 7, aou: 8}
words:
  and: et, ou
  titles: monsieur, madame, mademoiselle, mme, mlle, docteur
  particles: de, du, des, le, la
  named_after: rue, avenue, av, boulevard, bd, allée, impasse, quai, lycée, collège, école, hôpital, clinique, garage, fondation
  firms: sarl, sas, eurl, fils, cie
