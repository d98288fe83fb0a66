<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file URI="ace.sgm">
<document DOCID="ace">
<entity ID="E1" TYPE="ORG">
  <entity_mention ID="E1-1" TYPE="NAM">
    <extent><charseq START="35" END="48">Bank of Málaga</charseq></extent>
    <head><charseq START="35" END="38">Bank</charseq></head>
  </entity_mention>
  <entity_attributes><name><charseq START="35" END="38">Bank</charseq></name></entity_attributes>
</entity>
<entity ID="E2" TYPE="LOC">
  <entity_mention ID="E2-1" TYPE="NAM">
    <extent><charseq START="43" END="48">Málaga</charseq></extent>
    <head><charseq START="43" END="48">Málaga</charseq></head>
  </entity_mention>
  <entity_attributes><name><charseq START="43" END="48">Málaga</charseq></name></entity_attributes>
</entity>
<entity ID="E3" TYPE="PER">
  <entity_mention ID="E3-1" TYPE="NAM">
    <extent><charseq START="56" END="58">Zoë</charseq></extent>
    <head><charseq START="56" END="58">Zoë</charseq></head>
  </entity_mention>
  <entity_attributes><name><charseq START="56" END="58">Zoë</charseq></name></entity_attributes>
</entity>
</document>
</source_file>
