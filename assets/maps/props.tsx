<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="props" tilewidth="112" tileheight="52" tilecount="98" columns="0">
 <grid orientation="orthogonal" width="1" height="1"/>
 <tile id="0">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/aquarium.png" width="32" height="32"/>
 </tile>
 <tile id="1">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/archive_cabinet.png" width="32" height="32"/>
 </tile>
 <tile id="2">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/armchair.png" width="32" height="32"/>
 </tile>
 <tile id="3">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/basket.png" width="16" height="15"/>
 </tile>
 <tile id="4">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/beanbag.png" width="16" height="14"/>
 </tile>
 <tile id="5">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/bin.png" width="16" height="11"/>
 </tile>
 <tile id="6">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/book_stack.png" width="16" height="16"/>
 </tile>
 <tile id="7">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/bookcase_atlases.png" width="32" height="32"/>
 </tile>
 <tile id="8">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/bookcase_manuals.png" width="32" height="32"/>
 </tile>
 <tile id="9">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/bookcase_novels.png" width="32" height="32"/>
 </tile>
 <tile id="10">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/boxes.png" width="16" height="32"/>
 </tile>
 <tile id="11">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/bunting.png" width="48" height="32"/>
 </tile>
 <tile id="12">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/cables.png" width="32" height="16"/>
 </tile>
 <tile id="13">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/certificate.png" width="16" height="32"/>
 </tile>
 <tile id="14">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_blue.png" width="16" height="32"/>
 </tile>
 <tile id="15">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_corner.png" width="16" height="32"/>
 </tile>
 <tile id="16">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_grey.png" width="16" height="32"/>
 </tile>
 <tile id="17">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_human.png" width="16" height="32"/>
 </tile>
 <tile id="18">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_mustard.png" width="16" height="32"/>
 </tile>
 <tile id="19">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_red.png" width="16" height="32"/>
 </tile>
 <tile id="20">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/chair_sage.png" width="16" height="32"/>
 </tile>
 <tile id="21">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/clock_tall.png" width="16" height="32"/>
 </tile>
 <tile id="22">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/clock_wall.png" width="16" height="32"/>
 </tile>
 <tile id="23">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/coat_stand.png" width="16" height="32"/>
 </tile>
 <tile id="24">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/corkboard.png" width="32" height="32"/>
 </tile>
 <tile id="25">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/counter_coffee.png" width="48" height="32"/>
 </tile>
 <tile id="26">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/counter_sink.png" width="32" height="32"/>
 </tile>
 <tile id="27">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_corner.png" width="48" height="32"/>
 </tile>
 <tile id="28">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_duck.png" width="48" height="32"/>
 </tile>
 <tile id="29">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_fish.png" width="48" height="32"/>
 </tile>
 <tile id="30">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_garden.png" width="48" height="32"/>
 </tile>
 <tile id="31">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_human.png" width="48" height="32"/>
 </tile>
 <tile id="32">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_maker.png" width="48" height="32"/>
 </tile>
 <tile id="33">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_night.png" width="48" height="32"/>
 </tile>
 <tile id="34">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_oak.png" width="48" height="32"/>
 </tile>
 <tile id="35">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_radio.png" width="48" height="32"/>
 </tile>
 <tile id="36">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_retro.png" width="48" height="32"/>
 </tile>
 <tile id="37">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_sage.png" width="48" height="32"/>
 </tile>
 <tile id="38">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_scholar.png" width="48" height="32"/>
 </tile>
 <tile id="39">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_studio.png" width="48" height="32"/>
 </tile>
 <tile id="40">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/desk_white.png" width="48" height="32"/>
 </tile>
 <tile id="41">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/doormat.png" width="32" height="13"/>
 </tile>
 <tile id="42">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/entrance.png" width="32" height="15"/>
 </tile>
 <tile id="43">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/extinguisher.png" width="16" height="15"/>
 </tile>
 <tile id="44">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/filing_cabinet.png" width="16" height="32"/>
 </tile>
 <tile id="45">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/fridge.png" width="16" height="32"/>
 </tile>
 <tile id="46">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/gadget_bench.png" width="48" height="32"/>
 </tile>
 <tile id="47">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/globe_kiosk.png" width="32" height="32"/>
 </tile>
 <tile id="48">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/lamp_floor.png" width="16" height="32"/>
 </tile>
 <tile id="49">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/pegboard.png" width="48" height="18"/>
 </tile>
 <tile id="50">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/picture_bee.png" width="16" height="32"/>
 </tile>
 <tile id="51">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/picture_hills.png" width="16" height="32"/>
 </tile>
 <tile id="52">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/plant_ficus.png" width="16" height="32"/>
 </tile>
 <tile id="53">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/plant_lemon.png" width="16" height="32"/>
 </tile>
 <tile id="54">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/plant_monstera.png" width="16" height="32"/>
 </tile>
 <tile id="55">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/plant_snake.png" width="16" height="32"/>
 </tile>
 <tile id="56">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/planter.png" width="32" height="32"/>
 </tile>
 <tile id="57">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/printer.png" width="16" height="32"/>
 </tile>
 <tile id="58">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/printer_3d.png" width="16" height="32"/>
 </tile>
 <tile id="59">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/reading_table.png" width="32" height="32"/>
 </tile>
 <tile id="60">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/reception_counter.png" width="32" height="32"/>
 </tile>
 <tile id="61">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/robot_arm.png" width="16" height="32"/>
 </tile>
 <tile id="62">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_cafe.png" width="48" height="32"/>
 </tile>
 <tile id="63">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_corner.png" width="80" height="52"/>
 </tile>
 <tile id="64">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_kitchen.png" width="48" height="13"/>
 </tile>
 <tile id="65">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_library.png" width="64" height="37"/>
 </tile>
 <tile id="66">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_lounge.png" width="48" height="41"/>
 </tile>
 <tile id="67">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_pod_mulberry.png" width="112" height="48"/>
 </tile>
 <tile id="68">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_pod_sage.png" width="112" height="48"/>
 </tile>
 <tile id="69">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_pod_slate.png" width="112" height="48"/>
 </tile>
 <tile id="70">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_reading.png" width="64" height="48"/>
 </tile>
 <tile id="71">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_round.png" width="48" height="28"/>
 </tile>
 <tile id="72">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/rug_runner.png" width="96" height="18"/>
 </tile>
 <tile id="73">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sconce.png" width="16" height="32"/>
 </tile>
 <tile id="74">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/server_patch.png" width="16" height="32"/>
 </tile>
 <tile id="75">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/server_rack.png" width="16" height="32"/>
 </tile>
 <tile id="76">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/server_tape.png" width="16" height="32"/>
 </tile>
 <tile id="77">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/shelf_kitchen.png" width="32" height="32"/>
 </tile>
 <tile id="78">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/shelf_low.png" width="32" height="32"/>
 </tile>
 <tile id="79">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_cafe.png" width="32" height="32"/>
 </tile>
 <tile id="80">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_lab.png" width="32" height="32"/>
 </tile>
 <tile id="81">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_lead.png" width="32" height="32"/>
 </tile>
 <tile id="82">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/sign_read.png" width="32" height="32"/>
 </tile>
 <tile id="83">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/sofa.png" width="48" height="32"/>
 </tile>
 <tile id="84">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/stool.png" width="16" height="16"/>
 </tile>
 <tile id="85">
  <properties>
   <property name="depth" type="int" value="0"/>
   <property name="flat" type="bool" value="true"/>
  </properties>
  <image source="../sprites/props/sunlight.png" width="32" height="20"/>
 </tile>
 <tile id="86">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/table_cafe.png" width="32" height="32"/>
 </tile>
 <tile id="87">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/table_coffee.png" width="48" height="32"/>
 </tile>
 <tile id="88">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/telescope.png" width="16" height="32"/>
 </tile>
 <tile id="89">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/tool_cart.png" width="32" height="32"/>
 </tile>
 <tile id="90">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/umbrellas.png" width="16" height="32"/>
 </tile>
 <tile id="91">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/vending_machine.png" width="16" height="32"/>
 </tile>
 <tile id="92">
  <properties>
   <property name="depth" type="int" value="1"/>
  </properties>
  <image source="../sprites/props/water_cooler.png" width="16" height="32"/>
 </tile>
 <tile id="93">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/whiteboard.png" width="48" height="24"/>
 </tile>
 <tile id="94">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/window.png" width="32" height="32"/>
 </tile>
 <tile id="95">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/window_blind.png" width="32" height="32"/>
 </tile>
 <tile id="96">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/window_curtained.png" width="48" height="32"/>
 </tile>
 <tile id="97">
  <properties>
   <property name="depth" type="int" value="0"/>
  </properties>
  <image source="../sprites/props/window_herbs.png" width="32" height="32"/>
 </tile>
</tileset>
