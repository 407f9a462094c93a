# Spanish. See en.yaml for what each part means.
dates: dmy
common: el, los, las, del, por, para, con, su, una, fecha, factura, importe, iva, calle, nombre, apellidos, cuenta, pagar, número, nif, dni
months: {setiembre: 9, set: 9}
words:
  and: y, e
  titles: sr, sra, srta, don, doña, dña, señor, señora, dra
  particles: del, los, las
  named_after: calle, avenida, avda, plaza, paseo, colegio, hospital, talleres, fundación
  firms: sl, slu, hijos, hermanos, srl, sac, ltda, hostal, ferretería, comercial, construcciones
  doctors: dra
  not_names: banco, caja, seguros, policía, guardia, españa, española, datos, información,
    desconocido, extracto, factura, nómina, cuenta, energía, calle, avenida, ayuntamiento, agencia,
    taller, talleres, clínica, contado
  weekdays: lunes, martes, miércoles, jueves, viernes, sábado, domingo
  before_date: el, del, de, al, a, día, y, hora, desde, las, mes, correspondiente, entre
  on: el, día, del
  dated: del, fecha
  until: al, a, hasta, hasta el
  money: euros, mxn, pesos, importe, incluido, es, con, estimado, aproximado, depositado, pagado
  incident: siniestro, choque, choc, colision, atropell, robo, ocurri, golpe, alcanz, incendio,
    hurto, hechos, sucedi
  address: c, camino, ronda, carretera, carrera
  taxes: iva
  mens_titles: don, señor
  womens_titles: sra, srta, doña, dña, señora
  short_titles: d
  between: entre
labels:
  date: fecha
  date_and_time: fecha y hora, fecha hora, día y hora
  issued: fecha de factura, fecha factura, fecha de la factura, fecha de emisión, fecha emisión,
    fecha de expedición, expedido el, emitido el, emitida el, emisión, expedición, fecha del
    informe, fecha del presupuesto, fecha del extracto, fecha del atestado, fecha de denuncia, fecha
    de la denuncia, fecha de emisión de factura, fecha emisión factura, fecha de emisión de la
    factura, emitida, emitido
  title: factura, presupuesto, recibo, extracto, extracto de cuenta, estado de cuenta, nómina,
    recibo de nómina, recibo de salarios, movimientos, factura no
  pay_date: fecha de pago, fecha de abono, pagado el, fecha de cobro
  visit: fecha de consulta, fecha de alta, fecha de atención, fecha de visita
  incident_date: fecha del accidente, fecha de accidente, fecha accidente, fecha del siniestro,
    fecha de siniestro, fecha siniestro, fecha de los hechos, fecha del hecho, fecha del incidente,
    fecha de ocurrencia, fecha y hora del accidente, fecha y hora del siniestro, fecha y hora de los
    hechos, ocurrido el, ocurrió el, accidente del, siniestro del, fecha del suceso, fecha del
    evento, cuándo, tuvo lugar, sucedió el, fecha y lugar del accidente, lugar y fecha del accidente
  incident_section: accidente, siniestro, datos del accidente, datos del siniestro, hechos
  reported: comparece, denunciado, comunicado, se presentó
  place: lugar, lugar del accidente, lugar de los hechos, ubicación
  expires: fecha de caducidad, caducidad, válido hasta, válida hasta, validez, fecha de vencimiento,
    vencimiento, fecha de expiración, vigencia, vence, caduca, validez tarjeta, fecha de
    revalidación
  valid: válido desde, válido del
  birth: fecha de nacimiento, nacimiento, nacido el, nacida el, f nacimiento
  other_date: fecha de cargo, fecha límite, fecha límite de pago, fecha de entrega, fecha de pedido,
    antigüedad, fecha de antigüedad, fecha de ingreso, fecha valor, llegada, salida, antes del,
    fecha de matriculación, ingreso, límite de pago
  not_this: próxima, próximo, anterior, última, último
  period: periodo, periodo de liquidación, periodo de facturación, periodo facturado, periodo de
    pago, periodo de consumo, periodo del extracto, periodo de devengo, mes, mes de, quincena
  period_start: desde, del, fecha de inicio, fecha inicio, fecha inicial
  period_end: hasta, al, fecha de fin, fecha fin, fecha final, fecha de corte, cierre
  tax_year: ejercicio, ejercicio fiscal, año fiscal, renta, año
  opening: saldo anterior, saldo inicial, saldo a, saldo al
  closing: saldo final, saldo actual, nuevo saldo, saldo a, saldo al
  to_pay: total a pagar, importe a pagar, a pagar, importe total a pagar, pendiente de pago, total a
    abonar, monto a pagar
  total_with_tax: total factura, total de la factura, total importe factura, importe total, total
    con iva, total iva incluido, total presupuesto, total general, monto total, valor total, importe
    factura
  total: coste total, precio total, suma
  subtotal: base imponible, base, total sin iva, total neto, importe neto, total base imponible, sin
    iva, más iva
  tax: iva, igic, cuota iva, total iva, impuestos, impuesto, igv
  charge: envío, gastos de envío, propina
  discount: descuento, dto, total descuento, anticipo, retención, irpf
  rounding: redondeo
  tendered: efectivo, entregado, entrega, pagado
  change: cambio, devolución, vuelto
  card: tarjeta
  not_total: total devengado, total a deducir, total deducciones, total artículos
  column: concepto, descripción, cantidad, precio, unidades, saldo, cargo, abono
  paid_out: líquido a percibir, líquido total a percibir, total a percibir, neto a pagar, neto a
    percibir, neto a recibir, neto a cobrar, líquido a pagar, líquido a cobrar
  net_pay: salario neto, sueldo neto, total líquido, líquido, pago neto, total neto, neto pagado,
    alcance líquido
  net: neto
  name: nombre, nombre y apellidos, apellidos y nombre, apellidos y nombres, nombre completo, nombre
    y apellido, apellido y nombre, apellidos nombres
  surname: apellidos, apellido, primer apellido
  given: nombre, nombres
  person: cliente, facturar a, facturado a, destinatario, trabajador, trabajadora, empleado,
    empleada, titular, titulares, titular de la cuenta, titular del contrato, paciente, asegurado,
    asegurada, tomador, conductor, conductora, propietario, propietaria, denunciante, perjudicado,
    implicado, solicitante, contribuyente, declarante, huésped, nombre del cliente, nombre del
    paciente, nombre del asegurado, nombre del conductor, nombre del trabajador, nombre del titular,
    datos del cliente, datos del trabajador, datos del paciente, datos del asegurado, datos del
    conductor, colaborador, colaboradora, abonado, abonada, suscriptor, suscriptora, usuario,
    usuaria
  person_in_sentence: conducido por, conducida por, propiedad de, estimado, estimada, certifica que,
    guiado por
  other_person: empresa, empleador, vendedor, proveedor, emisor, testigo, testigos, agente,
    instructor, médico, cajero, cajera, atendido por, perito, aseguradora, datos de la empresa,
    datos del emisor
  plate: matrícula, placa, placas, patente
  vin: bastidor, número de bastidor, n° de bastidor
  vehicle: vehículo, turismo, coche, furgoneta, motocicleta
  reference: factura n°, factura no, n° factura, no factura, n° de factura, no de factura, número de
    factura, póliza, póliza no, no de póliza, número de póliza, cuenta, no de cuenta, número de
    cuenta, referencia, dni, nie, no de cliente, número de cliente, contrato, expediente, atestado
    no, pasaporte no, no de siniestro
  other: dirección, domicilio, teléfono, sexo, nacionalidad, lugar de nacimiento, nif, cif,
    categoría, hora, segundo apellido
  maybe_person: vehículo, hola
  amount: importe, costo, coste, monto
  several: titulares
