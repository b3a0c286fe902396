<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="props" tilewidth="112" tileheight="52" tilecount="152" columns="0">
 <grid orientation="orthogonal" width="1" height="1"/>
 <tile id="0">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="36"/>
   <property name="light_colour" type="color" value="#ff70d0ff"/>
   <property name="light_x" type="int" value="16"/>
   <property name="light_y" type="int" value="16"/>
  </properties>
  <image source="../sprites/props/aquarium.png" width="32" height="32"/>
 </tile>
 <tile id="1">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="28"/>
   <property name="light_colour" type="color" value="#ffc890ff"/>
   <property name="light_x" type="int" value="8"/>
   <property name="light_y" type="int" value="14"/>
  </properties>
  <image source="../sprites/props/arcade.png" width="16" height="32"/>
 </tile>
 <tile id="2">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/archive_cabinet.png" width="32" height="40"/>
 </tile>
 <tile id="3">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/armchair.png" width="32" height="32"/>
 </tile>
 <tile id="4">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/armchair_green.png" width="32" height="32"/>
 </tile>
 <tile id="5">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/armchair_tan.png" width="32" height="32"/>
 </tile>
 <tile id="6">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/basket.png" width="16" height="15"/>
 </tile>
 <tile id="7">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/beanbag.png" width="16" height="14"/>
 </tile>
 <tile id="8">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/beehive.png" width="16" height="32"/>
 </tile>
 <tile id="9">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/bell.png" width="32" height="32"/>
 </tile>
 <tile id="10">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/bench_waiting.png" width="48" height="24"/>
 </tile>
 <tile id="11">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/bin.png" width="16" height="11"/>
 </tile>
 <tile id="12">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/book_cart.png" width="16" height="24"/>
 </tile>
 <tile id="13">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/book_stack.png" width="16" height="16"/>
 </tile>
 <tile id="14">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/bookcase_atlases.png" width="32" height="32"/>
 </tile>
 <tile id="15">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/bookcase_manuals.png" width="32" height="32"/>
 </tile>
 <tile id="16">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/bookcase_novels.png" width="32" height="32"/>
 </tile>
 <tile id="17">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/boxes.png" width="16" height="32"/>
 </tile>
 <tile id="18">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/bunting.png" width="48" height="32"/>
 </tile>
 <tile id="19">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/cables.png" width="32" height="16"/>
 </tile>
 <tile id="20">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/certificate.png" width="16" height="32"/>
 </tile>
 <tile id="21">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_blue.png" width="16" height="32"/>
 </tile>
 <tile id="22">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_corner.png" width="16" height="32"/>
 </tile>
 <tile id="23">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_grey.png" width="16" height="32"/>
 </tile>
 <tile id="24">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_human.png" width="16" height="32"/>
 </tile>
 <tile id="25">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_meeting.png" width="16" height="16"/>
 </tile>
 <tile id="26">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_meeting_back.png" width="16" height="16"/>
 </tile>
 <tile id="27">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_mustard.png" width="16" height="32"/>
 </tile>
 <tile id="28">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_red.png" width="16" height="32"/>
 </tile>
 <tile id="29">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_sage.png" width="16" height="32"/>
 </tile>
 <tile id="30">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chart_wall.png" width="16" height="32"/>
 </tile>
 <tile id="31">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/clock_tall.png" width="16" height="32"/>
 </tile>
 <tile id="32">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/clock_wall.png" width="16" height="32"/>
 </tile>
 <tile id="33">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/coat_stand.png" width="16" height="32"/>
 </tile>
 <tile id="34">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/cooling_unit.png" width="16" height="24"/>
 </tile>
 <tile id="35">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/corkboard.png" width="32" height="32"/>
 </tile>
 <tile id="36">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="32"/>
   <property name="light_colour" type="color" value="#ffffd08a"/>
   <property name="light_x" type="int" value="14"/>
   <property name="light_y" type="int" value="12"/>
  </properties>
  <image source="../sprites/props/counter_coffee.png" width="48" height="32"/>
 </tile>
 <tile id="37">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/counter_sink.png" width="32" height="32"/>
 </tile>
 <tile id="38">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="24"/>
   <property name="light_colour" type="color" value="#ffffd08a"/>
   <property name="light_x" type="int" value="10"/>
   <property name="light_y" type="int" value="12"/>
  </properties>
  <image source="../sprites/props/counter_small.png" width="32" height="32"/>
 </tile>
 <tile id="39">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="24"/>
   <property name="light_colour" type="color" value="#ffffd08a"/>
   <property name="light_x" type="int" value="22"/>
   <property name="light_y" type="int" value="12"/>
  </properties>
  <image source="../sprites/props/counter_tea.png" width="32" height="32"/>
 </tile>
 <tile id="40">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_author.png" width="48" height="32"/>
 </tile>
 <tile id="41">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_corner.png" width="48" height="32"/>
 </tile>
 <tile id="42">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_duck.png" width="48" height="32"/>
 </tile>
 <tile id="43">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_fish.png" width="48" height="32"/>
 </tile>
 <tile id="44">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_garden.png" width="48" height="32"/>
 </tile>
 <tile id="45">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="36"/>
   <property name="light_colour" type="color" value="#ffffd08a"/>
   <property name="light_x" type="int" value="40"/>
   <property name="light_y" type="int" value="12"/>
  </properties>
  <image source="../sprites/props/desk_human.png" width="48" height="32"/>
 </tile>
 <tile id="46">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_lab.png" width="48" height="32"/>
 </tile>
 <tile id="47">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_maker.png" width="48" height="32"/>
 </tile>
 <tile id="48">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_oak.png" width="48" height="32"/>
 </tile>
 <tile id="49">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_owl.png" width="48" height="32"/>
 </tile>
 <tile id="50">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_radio.png" width="48" height="32"/>
 </tile>
 <tile id="51">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_retro.png" width="48" height="32"/>
 </tile>
 <tile id="52">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_sage.png" width="48" height="32"/>
 </tile>
 <tile id="53">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_scholar.png" width="48" height="32"/>
 </tile>
 <tile id="54">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_studio.png" width="48" height="32"/>
 </tile>
 <tile id="55">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_white.png" width="48" height="32"/>
 </tile>
 <tile id="56">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/divider_builders.png" width="64" height="28"/>
 </tile>
 <tile id="57">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/divider_researchers.png" width="64" height="28"/>
 </tile>
 <tile id="58">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/divider_reviewers.png" width="64" height="28"/>
 </tile>
 <tile id="59">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/divider_writers.png" width="64" height="28"/>
 </tile>
 <tile id="60">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/divider_you.png" width="48" height="20"/>
 </tile>
 <tile id="61">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/dog_bed.png" width="32" height="16"/>
 </tile>
 <tile id="62">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/doormat.png" width="32" height="13"/>
 </tile>
 <tile id="63">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/dropped_letters.png" width="16" height="16"/>
 </tile>
 <tile id="64">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/easel.png" width="16" height="32"/>
 </tile>
 <tile id="65">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/entrance.png" width="32" height="32"/>
 </tile>
 <tile id="66">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/extinguisher.png" width="16" height="15"/>
 </tile>
 <tile id="67">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/filing_cabinet.png" width="16" height="32"/>
 </tile>
 <tile id="68">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/flip_chart.png" width="16" height="32"/>
 </tile>
 <tile id="69">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/fridge.png" width="16" height="32"/>
 </tile>
 <tile id="70">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="22"/>
   <property name="light_colour" type="color" value="#ff90f0c0"/>
   <property name="light_x" type="int" value="10"/>
   <property name="light_y" type="int" value="11"/>
  </properties>
  <image source="../sprites/props/gadget_bench.png" width="48" height="32"/>
 </tile>
 <tile id="71">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="22"/>
   <property name="light_colour" type="color" value="#ff90f0c0"/>
   <property name="light_x" type="int" value="9"/>
   <property name="light_y" type="int" value="11"/>
  </properties>
  <image source="../sprites/props/gadget_table.png" width="32" height="32"/>
 </tile>
 <tile id="72">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="22"/>
   <property name="light_colour" type="color" value="#ff90d0ff"/>
   <property name="light_x" type="int" value="14"/>
   <property name="light_y" type="int" value="20"/>
  </properties>
  <image source="../sprites/props/globe_kiosk.png" width="32" height="32"/>
 </tile>
 <tile id="73">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="52"/>
   <property name="light_colour" type="color" value="#ffffd08a"/>
   <property name="light_x" type="int" value="8"/>
   <property name="light_y" type="int" value="20"/>
  </properties>
  <image source="../sprites/props/lamp_floor.png" width="16" height="32"/>
 </tile>
 <tile id="74">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="48"/>
   <property name="light_colour" type="color" value="#ffffc890"/>
   <property name="light_x" type="int" value="8"/>
   <property name="light_y" type="int" value="20"/>
  </properties>
  <image source="../sprites/props/lamp_paper.png" width="16" height="32"/>
 </tile>
 <tile id="75">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="44"/>
   <property name="light_colour" type="color" value="#ffffd08a"/>
   <property name="light_x" type="int" value="8"/>
   <property name="light_y" type="int" value="20"/>
  </properties>
  <image source="../sprites/props/lamp_table.png" width="16" height="32"/>
 </tile>
 <tile id="76">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/mail_cart.png" width="32" height="24"/>
 </tile>
 <tile id="77">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/mail_sack.png" width="16" height="16"/>
 </tile>
 <tile id="78">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/pegboard.png" width="48" height="18"/>
 </tile>
 <tile id="79">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/pegboard_small.png" width="32" height="32"/>
 </tile>
 <tile id="80">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/piano.png" width="32" height="32"/>
 </tile>
 <tile id="81">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/picture_bee.png" width="16" height="32"/>
 </tile>
 <tile id="82">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/picture_hills.png" width="16" height="32"/>
 </tile>
 <tile id="83">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/picture_map.png" width="32" height="32"/>
 </tile>
 <tile id="84">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/pigeonholes.png" width="32" height="40"/>
 </tile>
 <tile id="85">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/plant_ficus.png" width="16" height="32"/>
 </tile>
 <tile id="86">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/plant_lemon.png" width="16" height="32"/>
 </tile>
 <tile id="87">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/plant_monstera.png" width="16" height="32"/>
 </tile>
 <tile id="88">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/plant_snake.png" width="16" height="32"/>
 </tile>
 <tile id="89">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/planter.png" width="32" height="32"/>
 </tile>
 <tile id="90">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/planter_flowers.png" width="16" height="20"/>
 </tile>
 <tile id="91">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/planter_long.png" width="32" height="20"/>
 </tile>
 <tile id="92">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/planter_low.png" width="16" height="20"/>
 </tile>
 <tile id="93">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/potting_bench.png" width="32" height="32"/>
 </tile>
 <tile id="94">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/printer.png" width="16" height="32"/>
 </tile>
 <tile id="95">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/printer_3d.png" width="16" height="32"/>
 </tile>
 <tile id="96">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/queue_spots.png" width="112" height="16"/>
 </tile>
 <tile id="97">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="32"/>
   <property name="light_colour" type="color" value="#fff0f0a0"/>
   <property name="light_x" type="int" value="24"/>
   <property name="light_y" type="int" value="14"/>
  </properties>
  <image source="../sprites/props/reading_table.png" width="32" height="32"/>
 </tile>
 <tile id="98">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/reception_counter.png" width="32" height="32"/>
 </tile>
 <tile id="99">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/record_player.png" width="16" height="28"/>
 </tile>
 <tile id="100">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/robot_arm.png" width="16" height="32"/>
 </tile>
 <tile id="101">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_cafe.png" width="48" height="32"/>
 </tile>
 <tile id="102">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_corner.png" width="80" height="52"/>
 </tile>
 <tile id="103">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_desk_moss.png" width="64" height="48"/>
 </tile>
 <tile id="104">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_desk_sage.png" width="64" height="48"/>
 </tile>
 <tile id="105">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_desk_slate.png" width="64" height="48"/>
 </tile>
 <tile id="106">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_games.png" width="80" height="48"/>
 </tile>
 <tile id="107">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_library.png" width="64" height="37"/>
 </tile>
 <tile id="108">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_lounge.png" width="48" height="41"/>
 </tile>
 <tile id="109">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_pod_moss.png" width="112" height="48"/>
 </tile>
 <tile id="110">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_pod_mulberry.png" width="112" height="48"/>
 </tile>
 <tile id="111">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_pod_sage.png" width="112" height="48"/>
 </tile>
 <tile id="112">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_pod_slate.png" width="112" height="48"/>
 </tile>
 <tile id="113">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_reading.png" width="64" height="48"/>
 </tile>
 <tile id="114">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_round.png" width="48" height="28"/>
 </tile>
 <tile id="115">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_round_warm.png" width="48" height="28"/>
 </tile>
 <tile id="116">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_runner.png" width="96" height="18"/>
 </tile>
 <tile id="117">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="light" type="int" value="40"/>
   <property name="light_colour" type="color" value="#ffffd08a"/>
   <property name="light_x" type="int" value="8"/>
   <property name="light_y" type="int" value="22"/>
  </properties>
  <image source="../sprites/props/sconce.png" width="16" height="32"/>
 </tile>
 <tile id="118">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="24"/>
   <property name="light_colour" type="color" value="#ff78c0ff"/>
   <property name="light_x" type="int" value="8"/>
   <property name="light_y" type="int" value="18"/>
  </properties>
  <image source="../sprites/props/server_patch.png" width="16" height="32"/>
 </tile>
 <tile id="119">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="24"/>
   <property name="light_colour" type="color" value="#ff7ce8c0"/>
   <property name="light_x" type="int" value="8"/>
   <property name="light_y" type="int" value="18"/>
  </properties>
  <image source="../sprites/props/server_rack.png" width="16" height="32"/>
 </tile>
 <tile id="120">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="20"/>
   <property name="light_colour" type="color" value="#ffa6e0f2"/>
   <property name="light_x" type="int" value="8"/>
   <property name="light_y" type="int" value="18"/>
  </properties>
  <image source="../sprites/props/server_tape.png" width="16" height="32"/>
 </tile>
 <tile id="121">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/shelf_kitchen.png" width="32" height="32"/>
 </tile>
 <tile id="122">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/shelf_low.png" width="32" height="32"/>
 </tile>
 <tile id="123">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_cafe.png" width="32" height="32"/>
 </tile>
 <tile id="124">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_lead.png" width="48" height="32"/>
 </tile>
 <tile id="125">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_library.png" width="48" height="32"/>
 </tile>
 <tile id="126">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_mail.png" width="32" height="32"/>
 </tile>
 <tile id="127">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_meeting.png" width="48" height="32"/>
 </tile>
 <tile id="128">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_servers.png" width="48" height="32"/>
 </tile>
 <tile id="129">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_welcome.png" width="48" height="32"/>
 </tile>
 <tile id="130">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/sofa.png" width="64" height="32"/>
 </tile>
 <tile id="131">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/stool.png" width="16" height="16"/>
 </tile>
 <tile id="132">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="44"/>
   <property name="light_colour" type="color" value="#ffffa060"/>
   <property name="light_x" type="int" value="8"/>
   <property name="light_y" type="int" value="24"/>
  </properties>
  <image source="../sprites/props/stove.png" width="16" height="32"/>
 </tile>
 <tile id="133">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="light" type="int" value="36"/>
   <property name="light_colour" type="color" value="#ffffc8a0"/>
   <property name="light_x" type="int" value="24"/>
   <property name="light_y" type="int" value="18"/>
  </properties>
  <image source="../sprites/props/string_lights.png" width="48" height="32"/>
 </tile>
 <tile id="134">
  <properties>
   <property name="daylight" type="bool" value="true"/>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/sunlight.png" width="32" height="20"/>
 </tile>
 <tile id="135">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="32"/>
   <property name="light_colour" type="color" value="#ffffd08a"/>
   <property name="light_x" type="int" value="16"/>
   <property name="light_y" type="int" value="16"/>
  </properties>
  <image source="../sprites/props/table_cafe.png" width="32" height="32"/>
 </tile>
 <tile id="136">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/table_chess.png" width="16" height="24"/>
 </tile>
 <tile id="137">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/table_coffee.png" width="48" height="32"/>
 </tile>
 <tile id="138">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/table_football.png" width="48" height="32"/>
 </tile>
 <tile id="139">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/table_low.png" width="32" height="20"/>
 </tile>
 <tile id="140">
  <properties>
   <property name="depth" type="int" value="2"/>
   <property name="light" type="int" value="44"/>
   <property name="light_colour" type="color" value="#fff8e8a8"/>
   <property name="light_x" type="int" value="24"/>
   <property name="light_y" type="int" value="16"/>
  </properties>
  <image source="../sprites/props/table_meeting.png" width="48" height="40"/>
 </tile>
 <tile id="141">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/telescope.png" width="16" height="32"/>
 </tile>
 <tile id="142">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/tool_cart.png" width="32" height="32"/>
 </tile>
 <tile id="143">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/umbrellas.png" width="16" height="32"/>
 </tile>
 <tile id="144">
  <properties>
   <property name="depth" type="int" value="1"/>
   <property name="light" type="int" value="28"/>
   <property name="light_colour" type="color" value="#ffffb8b0"/>
   <property name="light_x" type="int" value="8"/>
   <property name="light_y" type="int" value="18"/>
  </properties>
  <image source="../sprites/props/vending_machine.png" width="16" height="32"/>
 </tile>
 <tile id="145">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/water_cooler.png" width="16" height="32"/>
 </tile>
 <tile id="146">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="light" type="int" value="48"/>
   <property name="light_colour" type="color" value="#ffe8dcd8"/>
   <property name="light_x" type="int" value="40"/>
   <property name="light_y" type="int" value="20"/>
  </properties>
  <image source="../sprites/props/whiteboard.png" width="80" height="32"/>
 </tile>
 <tile id="147">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/whiteboard_stand.png" width="80" height="8"/>
 </tile>
 <tile id="148">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="light" type="int" value="24"/>
   <property name="light_colour" type="color" value="#ff8c9cf0"/>
   <property name="light_x" type="int" value="16"/>
   <property name="light_y" type="int" value="16"/>
  </properties>
  <image source="../sprites/props/window.png" width="32" height="32"/>
 </tile>
 <tile id="149">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="light" type="int" value="24"/>
   <property name="light_colour" type="color" value="#ff8c9cf0"/>
   <property name="light_x" type="int" value="16"/>
   <property name="light_y" type="int" value="16"/>
  </properties>
  <image source="../sprites/props/window_blind.png" width="32" height="32"/>
 </tile>
 <tile id="150">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="light" type="int" value="24"/>
   <property name="light_colour" type="color" value="#ff8c9cf0"/>
   <property name="light_x" type="int" value="24"/>
   <property name="light_y" type="int" value="16"/>
  </properties>
  <image source="../sprites/props/window_curtained.png" width="48" height="32"/>
 </tile>
 <tile id="151">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="light" type="int" value="24"/>
   <property name="light_colour" type="color" value="#ff8c9cf0"/>
   <property name="light_x" type="int" value="16"/>
   <property name="light_y" type="int" value="16"/>
  </properties>
  <image source="../sprites/props/window_herbs.png" width="32" height="32"/>
 </tile>
</tileset>
