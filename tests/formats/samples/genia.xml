<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE set SYSTEM "gpml.dtd">
<set>
<article>
<articleinfo><bibliomisc>MEDLINE:1</bibliomisc></articleinfo>
<title>
<sentence>The <cons sem="G#DNA_molecule">Bank of <cons sem="G#protein_N/A">Málaga</cons></cons> hired <cons sem="G#cell_type">Zoë</cons> .</sentence>
</title>
<abstract>
<sentence>Nobody said " no " , sadly .</sentence>
</abstract>
</article>
</set>
