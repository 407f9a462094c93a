# Spanish. See en.yaml for what each part means.
dates: dmy
common: el, los, las, del, por, para, con, su, una, fecha, factura, importe, iva, calle, nombre, apellidos, cuenta, pagar, número, nif, dni
months: {setiembre: 9, set: 9}
words:
  and: y, e
  titles: sr, sra, srta, don, doña, dña, señor, señora, dra
  particles: del, los, las
  named_after: calle, avenida, avda, plaza, paseo, colegio, hospital, talleres, fundación
  firms: sl, slu, hijos, hermanos
