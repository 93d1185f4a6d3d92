<?xml version="1.0" encoding="utf-8"?>
<!-- Listens for a baby and for a woman's voice, and for nothing else. It has the shape of the report's figure 3.3. -->
<blackboardsystem>
  <dataConnection Type="AuditoryFrontEndKS"/>

  <KS Name="nursery" Type="IdentityKS">
    <Param Type="char">baby</Param>
    <Param Type="char">any model version</Param>
  </KS>
  <KS Name="woman" Type="IdentityKS">
    <Param Type="char">femaleSpeech</Param>
  </KS>
  <KS Name="decide" Type="IdDecisionKS">
    <Param Type="int">0</Param>
    <Param Type="int">1</Param>
  </KS>

  <Connection Mode="replaceOld" Event="AgendaEmpty">
    <source>scheduler</source>
    <sink>dataConnect</sink>
  </Connection>
  <Connection Mode="replaceOld">
    <source>dataConnect</source>
    <sink>nursery</sink>
    <sink>woman</sink>
  </Connection>
  <Connection Mode="replaceParallel">
    <source>nursery</source>
    <source>woman</source>
    <sink>decide</sink>
  </Connection>
</blackboardsystem>
