<?xml version="1.0" encoding="utf-8"?>
<!-- A localiser that turns its head at random: twoears run examples/three_talkers.toml with this as its system. -->
<blackboardsystem>
  <dataConnection Type="AuditoryFrontEndKS"/>

  <KS Name="where" Type="GmmLocationKS"/>
  <KS Name="decide" Type="LocalisationDecisionKS"/>
  <KS Name="turn" Type="RandomHeadRotationKS">
    <Param Type="ref">robotConnect</Param>
  </KS>

  <Connection Mode="replaceOld" Event="AgendaEmpty">
    <source>scheduler</source>
    <sink>dataConnect</sink>
  </Connection>
  <Connection Mode="replaceOld">
    <source>dataConnect</source>
    <sink>where</sink>
  </Connection>
  <Connection Mode="add">
    <source>where</source>
    <sink>decide</sink>
  </Connection>
  <Connection Mode="replaceOld" Event="RotateHead">
    <source>decide</source>
    <sink>turn</sink>
  </Connection>
</blackboardsystem>
